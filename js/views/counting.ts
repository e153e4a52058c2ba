/** Count cells within the bins and combinations that Python assigned. An index of -1 is left out. */
import type { Mask } from "./selection";

/** The number of cells, or of selected cells, with each index. */
export function tally(index: Int32Array, size: number, mask: Mask = null): Uint32Array {
  const counts = new Uint32Array(size);
  for (let cell = 0; cell < index.length; cell++) {
    if (index[cell] >= 0 && (!mask || mask[cell])) counts[index[cell]]++;
  }
  return counts;
}

/** As `tally`, for pairs: the count of row `r` and column `c` is at `r * columns + c`. */
export function crossTally(
  row: Int32Array,
  rows: number,
  column: Int32Array,
  columns: number,
  mask: Mask = null,
): Uint32Array {
  const counts = new Uint32Array(rows * columns);
  for (let cell = 0; cell < row.length; cell++) {
    if (row[cell] >= 0 && column[cell] >= 0 && (!mask || mask[cell])) counts[row[cell] * columns + column[cell]]++;
  }
  return counts;
}

export interface BinMean {
  bin: number;
  cells: number;
  mean: number;
  /** The standard error of the mean, which a single cell does not have. */
  error: number | null;
}

/** Average the values in each bin that has cells. */
export function binMeans(bin: Int32Array, bins: number, values: Float32Array, mask: Mask): BinMean[] {
  const [counts, sums, squares] = [new Float64Array(bins), new Float64Array(bins), new Float64Array(bins)];
  for (let cell = 0; cell < bin.length; cell++) {
    const value = values[cell];
    if (bin[cell] < 0 || (mask && !mask[cell]) || Number.isNaN(value)) continue;
    counts[bin[cell]]++;
    sums[bin[cell]] += value;
    squares[bin[cell]] += value * value;
  }
  return meansOf(counts, sums, squares);
}

/** The share of calls in each bin, from a `crossTally` of bins by combinations, and those in which it is `on`. */
export function binShares(tallied: Uint32Array, bins: number, on: boolean[]): BinMean[] {
  const [counts, called] = [new Float64Array(bins), new Float64Array(bins)];
  for (const [at, cells] of tallied.entries()) {
    const bin = Math.floor(at / on.length);
    counts[bin] += cells;
    if (on[at % on.length]) called[bin] += cells;
  }
  return meansOf(counts, called, called);
}

function meansOf(counts: Float64Array, sums: Float64Array, squares: Float64Array): BinMean[] {
  return Array.from(counts, (cells, bin) => {
    const mean = sums[bin] / cells;
    const variance = Math.max(0, squares[bin] - cells * mean * mean) / (cells - 1);
    return { bin, cells, mean, error: cells > 1 ? Math.sqrt(variance / cells) : null };
  }).filter(({ cells }) => cells > 0);
}
