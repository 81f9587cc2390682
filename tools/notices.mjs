// The licences of the packages that are bundled into something that we ship.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';

const PACKAGE_FOLDER = /[^\0]*node_modules\/(@[^/]+\/)?[^/]+/;
const LEGAL_FILE = /^(licen[cs]e|copying|notice)|-bundle\.js\.LICENSE\.txt$/i;

function noticeOf(folder) {
  const { name, version, license, author } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  const read = (file) => readFileSync(join(folder, file), 'utf8').trim();
  const files = readdirSync(folder, { withFileTypes: true }).flatMap((file) => (file.isFile() ? [file.name] : []));
  const texts = files.filter((file) => LEGAL_FILE.test(file) && !file.includes('-es-')).map(read);
  if (texts.length === 0) {
    // Some packages state their terms at the end of their README.
    const readme = files.find((file) => /^readme/i.test(file));
    const section = readme && /^#* *licen[cs]e\s*$[^]*/im.exec(read(readme))?.[0];
    if (!license) throw new Error(`${name} is bundled, and states no licence`);
    const by = author ? `By ${author.name ?? author}. ` : '';
    texts.push(`${by}It has no licence file; the terms are at https://spdx.org/licenses/.`, section ?? '');
  }
  return [`${name} ${version}${license ? ` (${license})` : ''}`, ...texts].join('\n\n').trim();
}

/** Writes THIRD-PARTY-NOTICES.txt into `folder`, for each package that holds one of the `bundled` files. */
export function writeNotices(folder, bundled) {
  const packages = new Set(bundled.flatMap((file) => PACKAGE_FOLDER.exec(file)?.[0] ?? []));
  const notices = [...new Set([...packages].map((path) => noticeOf(resolve(path))))].sort();
  const text = ['This package bundles the following software.', ...notices].join(`\n\n${'='.repeat(80)}\n`);
  writeFileSync(join(folder, 'THIRD-PARTY-NOTICES.txt'), `${text}\n`);
}
