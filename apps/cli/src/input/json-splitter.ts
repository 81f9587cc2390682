import { FileFault } from './text';

/** Where a value stands in its file. */
export interface Place {
  /** The line on which it starts, from 1. */
  line: number;
  /** Which top-level value it is, or is an element of, from 0. JSON Lines has one on each line. */
  document: number;
  /** Its position in a top-level array. Absent if it is itself at the top level. */
  index?: number;
  /** How many bytes of the input have been read at its end. */
  offset: number;
}

export type Piece = Place & { bytes: Buffer };

const MAX_VALUE_MIB = 256;
/** Far more than an event may have, and less than overflows the stack of whatever walks the value. */
const MAX_DEPTH = 512;
const codesOf = (characters: string) => [...Buffer.from(characters)];
const [QUOTE, BACKSLASH, COMMA, NEWLINE, OPEN_ARRAY, CLOSE_ARRAY, OPEN_OBJECT, CLOSE_OBJECT] = codesOf('"\\,\n[]{}');
const BLANKS = codesOf(' \t\r\n');
const ENDS_SCALAR = [...BLANKS, ...codesOf(',[]{"')];
const BOM = codesOf('\ufeff');

/**
 * Cuts a stream of bytes into its top-level JSON values, and a top-level array into its elements. It only finds where
 * each ends: `JSON.parse` judges them, many times faster than a streaming parser would.
 */
export class JsonSplitter {
  private line = 1;
  private offset = 0;
  private document = 0;
  /** The top-level array that is open. */
  private array?: { line: number; index: number; needsComma: boolean };
  /** The value that has begun. */
  private value?: { line: number; parts: Buffer[]; size: number; isScalar: boolean };
  private depth = 0;
  private inString = false;
  private isEscaped = false;

  constructor(private readonly file: string) {}

  *push(chunk: Buffer): Generator<Piece> {
    let at = 0;
    while (at < chunk.length) {
      if (!this.value && !this.begins(chunk[at]!)) {
        at++;
        continue;
      }
      const value = this.value!;
      const found = value.isScalar ? this.endOfScalar(chunk, at) : this.endOfNested(chunk, at);
      const part = chunk.subarray(at, found);
      value.parts.push(part);
      value.size += part.length;
      at += part.length;
      if (value.size > MAX_VALUE_MIB * 2 ** 20) {
        throw new FileFault(
          this.file,
          value.line,
          `the value that starts here does not end within ${MAX_VALUE_MIB} MiB`,
        );
      }
      if (found !== undefined) yield this.take(this.offset + at);
    }
    this.offset += chunk.length;
  }

  *end(): Generator<Piece> {
    if (this.value) yield this.take(this.offset);
    if (this.array) throw new FileFault(this.file, this.array.line, 'the array that starts here is never closed');
  }

  /** Reads one byte between values, and says whether it is the first of a value. */
  private begins(byte: number): boolean {
    const { array } = this;
    if (byte === NEWLINE) this.line++;
    // Files that were joined with `cat` have a BOM before each part.
    if (BLANKS.includes(byte) || (!array && BOM.includes(byte))) return false;
    if (!array && byte === OPEN_ARRAY) {
      this.array = { line: this.line, index: 0, needsComma: false };
    } else if (array && byte === CLOSE_ARRAY && (array.needsComma || array.index === 0)) {
      this.array = undefined;
      this.document++;
    } else if (array?.needsComma) {
      if (byte !== COMMA) throw new FileFault(this.file, this.line, 'not valid JSON: expected "," or "]"');
      array.needsComma = false;
    } else if (byte === COMMA || byte === CLOSE_ARRAY) {
      throw new FileFault(this.file, this.line, `not valid JSON: expected a value, not "${String.fromCharCode(byte)}"`);
    } else {
      const isScalar = byte !== OPEN_OBJECT && byte !== OPEN_ARRAY && byte !== QUOTE;
      this.value = { line: this.line, parts: [], size: 0, isScalar };
    }
    return this.value !== undefined;
  }

  private endOfScalar(chunk: Buffer, from: number): number | undefined {
    for (let at = from; at < chunk.length; at++) if (ENDS_SCALAR.includes(chunk[at]!)) return at;
    return undefined;
  }

  private endOfNested(chunk: Buffer, from: number): number | undefined {
    for (let at = from; at < chunk.length; at++) {
      const byte = chunk[at];
      if (byte === NEWLINE) {
        // No string spans lines, so this value is broken: hand it over without reading the rest of the file.
        if (this.inString) return at;
        this.line++;
      } else if (this.isEscaped) this.isEscaped = false;
      else if (byte === QUOTE) {
        this.inString = !this.inString;
        if (this.depth === 0 && !this.inString) return at + 1;
      } else if (this.inString) this.isEscaped = byte === BACKSLASH;
      else if (byte === OPEN_OBJECT || byte === OPEN_ARRAY) {
        if (++this.depth > MAX_DEPTH) throw new FileFault(this.file, this.line, `nested more than ${MAX_DEPTH} deep`);
      } else if ((byte === CLOSE_OBJECT || byte === CLOSE_ARRAY) && --this.depth === 0) return at + 1;
    }
    return undefined;
  }

  private take(offset: number): Piece {
    const { line, parts } = this.value!;
    const bytes = parts.length === 1 ? parts[0]! : Buffer.concat(parts);
    this.value = undefined;
    if (!this.array) return { bytes, line, offset, document: this.document++ };
    this.array.needsComma = true;
    return { bytes, line, offset, document: this.document, index: this.array.index++ };
  }
}
