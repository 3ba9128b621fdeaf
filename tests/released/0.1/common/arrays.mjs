// Writes and reads the array files of the command line.
import assert from "node:assert/strict";
import { read, write } from "./program.mjs";

const classes = {
  f4: Float32Array,
  f8: Float64Array,
  f2: Uint16Array,
  i4: Int32Array,
  u1: Uint8Array,
};

/** `values` are in the file's own order, and those of f16 are its bits. */
export function saveNpy(name, shape, values, { descr = "<f4", fortran = false, version = 1 } = {}) {
  const order = fortran ? "True" : "False";
  const sizes = shape.map((size) => `${size},`).join(" ");
  const start = Buffer.alloc(version === 1 ? 10 : 12);
  const fields = `{'descr': '${descr}', 'fortran_order': ${order}, 'shape': (${sizes}), }`;
  const header = `${fields.padEnd(127 - start.length)}\n`;
  start.write("\x93NUMPY", "latin1");
  start[6] = version;
  start.writeUInt16LE(header.length, 8);
  const data = Buffer.from(classes[descr.slice(1)].from(values).buffer);
  write(name, Buffer.concat([start, Buffer.from(header), descr === ">f4" ? data.swap32() : data]));
}

export function loadNpy(name) {
  const file = read(name);
  assert.equal(file.toString("latin1", 0, 6), "\x93NUMPY");
  const end = file[6] === 1 ? 10 + file.readUInt16LE(8) : 12 + file.readUInt32LE(8);
  const header = file.toString("latin1", 10, end);
  assert.match(header, /'fortran_order':\s*False/);
  const type = header.match(/'descr':\s*'[<|](\w+)'/)[1];
  const shape = header.match(/'shape':\s*\((.*?)\)/)[1].match(/\d+/g) ?? [];
  const values = new classes[type](Uint8Array.from(file.subarray(end)).buffer);
  return { type, shape: shape.map(Number), values: [...values] };
}

/** Each tensor is `[dtype, shape, typed array]`. */
export function saveSafetensors(name, tensors) {
  const entries = { __metadata__: { format: "pt" } };
  const parts = [];
  let offset = 0;
  for (const [key, [dtype, shape, data]] of Object.entries(tensors)) {
    entries[key] = { dtype, shape, data_offsets: [offset, offset + data.byteLength] };
    parts.push(Buffer.from(data.buffer));
    offset += data.byteLength;
  }
  const header = Buffer.from(JSON.stringify(entries));
  const length = Buffer.alloc(8);
  length.writeUInt32LE(header.length);
  write(name, Buffer.concat([length, header, ...parts]));
}
