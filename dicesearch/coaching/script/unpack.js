// Reads what `packing.py` wrote.

const ARRAY_TYPES = {
  int8: Int8Array,
  int16: Int16Array,
  int32: Int32Array,
  float32: Float32Array,
  float64: Float64Array,
};

/** @param {string} text @returns {Promise<Contents>} */
export async function unpack(text) {
  const raw = atob(text);
  const zipped = new Uint8Array(raw.length).map((_, place) => raw.charCodeAt(place));
  const stream = new Blob([zipped]).stream().pipeThrough(new DecompressionStream("gzip"));
  const bytes = await new Response(stream).arrayBuffer();
  const size = new DataView(bytes).getUint32(0, true);
  const json = new TextDecoder().decode(new Uint8Array(bytes, 8, size));
  const contents = JSON.parse(json, (_, item) => {
    if (!item?.array) return item;
    const Type = ARRAY_TYPES[/** @type {keyof typeof ARRAY_TYPES} */ (item.array)];
    return new Type(bytes, 8 + size + item.start, item.length);
  });
  /** @type {Contents["turns"]} */
  const turns = contents.turns;
  for (const levels of turns.flatMap(({ written, moves }) => [written, moves])) {
    levels.firstMove = new Int32Array(levels.moveCount.length + 1);
    for (const [roll, count] of levels.moveCount.entries()) {
      levels.firstMove[roll + 1] = levels.firstMove[roll] + count;
    }
  }
  const hasPips = turns.every(({ written: { labels, rollLabel } }) =>
    [...new Set(rollLabel)].every((each) => !/[07-9]|\d\d/.test(labels[each])),
  );
  for (const { written } of turns) written.hasPips = hasPips;
  return contents;
}

/** The whole numbers from `start` up to `stop`. @param {number} start @param {number} stop */
export function range(start, stop) {
  return Array.from({ length: Math.max(0, stop - start) }, (_, step) => start + step);
}

/** A table's entry, or NaN if `index` is out of range. @param {Table} table @param {number[]} index */
export function getEntry({ shape, data }, index) {
  let flatIndex = 0;
  for (const [axis, size] of shape.entries()) {
    if (!(index[axis] >= 0 && index[axis] < size)) return NaN;
    flatIndex = flatIndex * size + index[axis];
  }
  return data[flatIndex];
}
