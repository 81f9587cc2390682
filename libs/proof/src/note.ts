import { sha256 } from './sha256';
import { ed25519 } from '@noble/curves/ed25519.js';
import { bytesToHex, concatBytes, hexToBytes, utf8ToBytes } from '@noble/hashes/utils.js';
import { base64ToHex, hexToBase64 } from './base64';
import { ProofError } from './failure';

const ED25519 = '01';
const KEY = /^([^\s+]+)\+([0-9a-f]{8})\+(\S+)$/;
const SIGNATURE_LINE = /^— ([^\s+]+) (\S+)$/;
const MAX_SIGNATURES = 100;

/** `typedKey` is the algorithm's byte and the public key, in hex. */
const keyIdOf = (name: string, typedKey: string) =>
  sha256(concatBytes(utf8ToBytes(`${name}\n`), hexToBytes(typedKey))).slice(0, 8);

/** Opens the C2SP signed notes of one Ed25519 key. */
export class NoteVerifier {
  readonly name: string;
  private readonly id: string;
  private readonly publicKey: Uint8Array;

  /** `key` is a verifier key: `name+id+base64`. */
  constructor(key: string) {
    const [, name = '', id = '', encoded = ''] = KEY.exec(key.trim()) ?? [];
    const typedKey = base64ToHex(encoded);
    if (typedKey?.length !== 66 || !typedKey.startsWith(ED25519) || keyIdOf(name, typedKey) !== id)
      throw new ProofError('invalid_key', 'the key is not an Ed25519 verifier key of the form name+id+base64');
    [this.name, this.id, this.publicKey] = [name, id, hexToBytes(typedKey.slice(2))];
  }

  /** The text of a note that this key signed. Signatures by other keys, such as witnesses', are passed over. */
  open(note: string): string {
    const split = note.lastIndexOf('\n\n');
    const [text, lines] = [note.slice(0, split + 1), note.slice(split + 2).split('\n')];
    if (split < 0 || lines.pop() !== '' || lines.length > MAX_SIGNATURES)
      throw new ProofError('malformed', 'the checkpoint is not a signed note');
    const own = lines.flatMap((line) => {
      const [, name, encoded = ''] = SIGNATURE_LINE.exec(line) ?? [];
      const signature = base64ToHex(encoded);
      if (!signature) throw new ProofError('malformed', 'the checkpoint has a line that is no signature');
      return name === this.name && signature.startsWith(this.id) ? [hexToBytes(signature.slice(8))] : [];
    });
    if (own.length === 0)
      throw new ProofError('bad_signature', `the checkpoint is not signed by this key of ${this.name}`);
    const holds = (signature: Uint8Array) =>
      signature.length === 64 && ed25519.verify(signature, utf8ToBytes(text), this.publicKey, { zip215: false });
    if (!own.every(holds)) throw new ProofError('bad_signature', 'the checkpoint was changed after it was signed');
    return text;
  }
}

/** Signs C2SP notes. The same text always gives the same note. */
export class NoteSigner {
  /** The verifier key. */
  readonly key: string;
  readonly #id: string;
  readonly #seed: Uint8Array;

  constructor(
    readonly name: string,
    seed: Uint8Array,
  ) {
    const typedKey = ED25519 + bytesToHex(ed25519.getPublicKey(seed));
    this.#seed = seed;
    this.#id = keyIdOf(name, typedKey);
    this.key = `${name}+${this.#id}+${hexToBase64(typedKey)}`;
  }

  /** `text` ends in a line feed. */
  sign(text: string): string {
    const signature = bytesToHex(ed25519.sign(utf8ToBytes(text), this.#seed));
    return `${text}\n— ${this.name} ${hexToBase64(this.#id + signature)}\n`;
  }
}
