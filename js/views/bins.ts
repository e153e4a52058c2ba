/** Stretches of pseudotime, in whole bins. */
import { short } from "../format";
import { indices } from "../kernel";
import type { Axis, Rule } from "../state";

export type Span = [first: number, last: number];

export function binAt({ edges }: Axis, time: number): number {
  return Math.min(
    edges.length - 2,
    Math.max(
      0,
      edges.findLastIndex((edge) => edge <= time),
    ),
  );
}

export function binLabel({ edges }: Axis, bin: number): string {
  return `${short(edges[bin])} to ${short(edges[bin + 1])}`;
}

/** The rule for a span, and a test for its cells. The last bin includes its upper edge. */
export function spanCells(axis: Axis, [first, last]: Span): [Rule, (cell: number) => boolean] {
  const bin = indices(axis.index);
  const end = last === axis.edges.length - 2 ? null : axis.edges[last + 1];
  return [{ between: { [axis.column]: [axis.edges[first], end] } }, (cell) => bin[cell] >= first && bin[cell] <= last];
}

/** The spans that a selection was made from. */
export function spansOf(axis: Axis, rules: Rule[]): Span[] {
  return rules.flatMap((rule): Span[] => {
    const bounds = rule.between?.[axis.column];
    if (!bounds || Object.keys(rule).length > 1) return [];
    const end = bounds[1] ?? Infinity;
    const last = Math.min(
      axis.edges.length - 2,
      axis.edges.findLastIndex((edge) => edge < end),
    );
    return last < 0 ? [] : [[binAt(axis, bounds[0] ?? -Infinity), last]];
  });
}
