/** Find cells by where they are drawn. */
import type { Projection } from "./renderer";

export type Pixel = [x: number, y: number];

/** The cell nearest to a pixel, within `reach` pixels; otherwise -1. */
export function cellAt([px, py]: Pixel, xy: Float32Array, { left, top, unit }: Projection, reach: number): number {
  const [x, y] = [(px - left) / unit, (top - py) / unit];
  let [nearest, best] = [-1, (reach / unit) ** 2];
  for (let at = 0; at < xy.length; at += 2) {
    const distance = (xy[at] - x) ** 2 + (xy[at + 1] - y) ** 2;
    if (distance < best) [nearest, best] = [at / 2, distance];
  }
  return nearest;
}

const BANDS = 256;

/**
 * A test for lying inside a polygon, by the even-odd rule as in Python, whose answer then has nothing to redraw.
 * Edges are sorted into horizontal bands, so that a cell meets only a few of them however long the lasso.
 */
export function insideTest(polygon: number[][], xy: Float32Array): (cell: number) => boolean {
  const heights = polygon.map(([, y]) => y);
  const [low, high] = [Math.min(...heights), Math.max(...heights)];
  const perUnit = (BANDS - 1) / (high - low || 1);
  const bands = Array.from({ length: BANDS }, () => [] as number[]);
  for (const [at, [x, y]] of polygon.entries()) {
    const [lastX, lastY] = polygon.at(at - 1) as number[];
    const [bottom, top] = [Math.min(y, lastY), Math.max(y, lastY)];
    const slope = (lastX - x) / (lastY - y);
    for (let band = ((bottom - low) * perUnit) | 0; bottom < top && band <= (top - low) * perUnit; band++) {
      bands[band].push(bottom, top, x - slope * y, slope);
    }
  }
  const edges = bands.map((band) => Float64Array.from(band));
  return (cell) => {
    const y = xy[2 * cell + 1];
    if (!(y >= low && y <= high)) return false;
    const own = edges[((y - low) * perUnit) | 0];
    let crossings = 0;
    for (let at = 0; at < own.length; at += 4) {
      if (y > own[at] && y <= own[at + 1] && xy[2 * cell] < own[at + 2] + own[at + 3] * y) crossings++;
    }
    return crossings % 2 === 1;
  };
}
