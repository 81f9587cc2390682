// eslint-disable-next-line @nx/enforce-module-boundaries -- package.json picks the file for Node or for a browser
export { sha256, sha256OfHex } from '#sha256';
