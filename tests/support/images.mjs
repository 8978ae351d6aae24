// Small images for tests. The PNG is a true one; the others are framed rightly around no pixels.
import assert from 'node:assert/strict';
import { deflateSync, gzipSync } from 'node:zlib';

const bytes = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part, 'latin1')));

function number(value, width, order) {
  const buffer = Buffer.alloc(width);
  buffer[`writeUInt${order}`](value, 0, width);
  return buffer;
}
const big = (value, width) => number(value, width, 'BE');
const little = (value, width) => number(value, width, 'LE');

/** A gzip stream ends with its checksum and length. Node 18 has no other way to get the first. */
function crc32(data) {
  const packed = gzipSync(data, { level: 0 });
  return packed.readUInt32LE(packed.length - 8);
}

function chunk(name, data) {
  return bytes(big(data.length, 4), name, data, big(crc32(bytes(name, data)), 4));
}

/** The data of each chunk of a PNG, by type. Fails unless its framing and checksums are right. */
export function pngChunks(file) {
  const chunks = {};
  for (let at = 8; at < file.length; at += 12 + file.readUInt32BE(at)) {
    const data = file.subarray(at + 8, at + 8 + file.readUInt32BE(at));
    chunks[file.toString('latin1', at + 4, at + 8)] = data;
  }
  const framed = Object.entries(chunks).map(([name, data]) => chunk(name, data));
  assert.ok(file.equals(bytes('\x89PNG\r\n\x1a\n', ...framed)), 'the PNG is malformed');
  return chunks;
}

/** Black, at one bit a pixel. A private chunk brings it up to `size` bytes if that is given. */
export function png(width, height, size) {
  const header = chunk('IHDR', bytes(big(width, 4), big(height, 4), [1, 0, 0, 0, 0]));
  const pixels = chunk('IDAT', deflateSync(Buffer.alloc(height * (1 + Math.ceil(width / 8)))));
  const build = (...more) => bytes('\x89PNG\r\n\x1a\n', header, pixels, ...more, chunk('IEND', ''));
  if (size === undefined) return build();
  return build(chunk('fiLl', Buffer.alloc(size - build(chunk('fiLl', '')).length, 0xff)));
}

/** Progressive, behind a table and a thumbnail whose own size and ending must not be taken. */
export function jpeg(width, height) {
  const segment = (marker, data) => bytes([0xff, marker], big(data.length + 2, 2), data);
  const frame = (w, h) => segment(0xc2, bytes([8], big(h, 2), big(w, 2), [1, 1, 0x11, 0]));
  const file = (...parts) => bytes([0xff, 0xd8], ...parts, [0xff, 0xd9]);
  const scan = bytes(segment(0xda, bytes([1, 1, 0, 0, 0, 0])), [0x12, 0xff, 0, 0x34]);
  const thumbnail = segment(0xe1, file(frame(1, 1), scan));
  return file(thumbnail, [0xff], frame(width, height), segment(0xc4, Buffer.alloc(17)), scan);
}

export function gif(width, height) {
  const size = bytes(little(width, 2), little(height, 2));
  const frame = bytes(',', [0, 0, 0, 0], size, [0, 2, 2, 0x44, 1, 0]);
  return bytes('GIF89a', size, [0x80, 0, 0], ';;;;;;', '!', [0xfe, 1], ';', [0], frame, ';');
}

/** `kind` is 'VP8 ' for lossy, 'VP8L' for lossless or 'VP8X' for extended. */
export function webp(width, height, kind = 'VP8 ') {
  const data = {
    'VP8 ': bytes([0, 0, 0, 0x9d, 1, 0x2a], little(width, 2), little(height, 2)),
    VP8L: bytes([0x2f], little(width - 1 + ((height - 1) << 14), 4), [0]),
    VP8X: bytes([0, 0, 0, 0], little(width - 1, 3), little(height - 1, 3)),
  }[kind];
  return bytes('RIFF', little(data.length + 12, 4), 'WEBP', kind, little(data.length, 4), data);
}
