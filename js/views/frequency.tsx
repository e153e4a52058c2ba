/** The share of each combination in each bin of pseudotime, or in each group such as a stage. */
import { useMemo } from "preact/hooks";
import { Downloads } from "../export/downloads";
import { count, percent, plural } from "../format";
import { indices, usePart } from "../kernel";
import type { Combinations, Rule } from "../state";
import { Chart } from "../ui/chart";
import { Empty } from "../ui/controls";
import { binLabel, spanCells } from "./bins";
import { crossTally } from "./counting";
import type { Selection } from "./selection";

/** Combinations beyond these, which Python gave no colour of their own either, are stacked as one. */
const MOST_STACKED = 24;
const AXIS_LETTERS = 52;
const RARER = { label: "Rarer combinations", colour: "#b9b2a6" };
/** Of many combinations, most are thinner than a pixel in any one bar, and would be most of the time to draw it. */
const [FEW_KINDS, THINNEST] = [8, 0.007];

/** What the bars stand for. */
interface Bars {
  chart: "alongAxis" | "byStage" | "byGroup";
  index: Int32Array;
  labels: string[];
  place(bar: number): object;
  cells(bar: number): [Rule, (cell: number) => boolean];
}

export function Frequency({ combinations, selection }: { combinations: Combinations; selection: Selection }) {
  const grouping = usePart("grouping");
  const axis = usePart("axis");
  const bars = useMemo((): Bars | null => {
    if (grouping.column !== null) {
      const { column, labels } = grouping;
      const index = indices(grouping.index);
      return {
        chart: labels.every((label) => (label.length + 1) * labels.length <= AXIS_LETTERS) ? "byStage" : "byGroup",
        index,
        labels,
        place: (bar) => ({ group: labels[bar], order: bar }),
        cells: (bar) => [{ is: { [column]: [labels[bar]] } }, (cell) => index[cell] === bar],
      };
    }
    if (!axis.edges) return null;
    return {
      chart: "alongAxis",
      index: indices(axis.index),
      labels: axis.edges.slice(1).map((_, bin) => binLabel(axis, bin)),
      place: (bar) => ({ start: axis.edges[bar], end: axis.edges[bar + 1] }),
      cells: (bar) => spanCells(axis, [bar, bar]),
    };
  }, [grouping, axis]);
  return bars ? (
    <Stacks key={bars.chart} bars={bars} combinations={combinations} selection={selection} />
  ) : (
    <Empty title="Nothing to count along" text="Order the cells, or choose a column such as the stage." />
  );
}

function Stacks({ bars, combinations, selection }: { bars: Bars; combinations: Combinations; selection: Selection }) {
  const { mask } = selection;
  const { entries } = combinations;
  const kinds = Math.min(entries.length, MOST_STACKED + 1);
  const kind = useMemo(() => {
    const index = indices(combinations.index).slice();
    for (let cell = 0; cell < index.length; cell++) if (index[cell] > MOST_STACKED) index[cell] = MOST_STACKED;
    return index;
  }, [combinations]);
  const all = useMemo(() => crossTally(bars.index, bars.labels.length, kind, kinds), [bars, kind, kinds]);

  const selected = useMemo(
    () => (mask ? crossTally(bars.index, bars.labels.length, kind, kinds, mask) : all),
    [bars, kind, kinds, all, mask],
  );

  /** The parts of every bar, with the selected cells at the bottom, where their shares can be read off. */
  function stacked(thinnest: number) {
    const rows = [];
    for (const [bar, where] of bars.labels.entries()) {
      const [counts, chosen] = [all, selected].map((own) => own.subarray(bar * kinds, (bar + 1) * kinds));
      const total = counts.reduce((sum, cells) => sum + cells, 0);
      const [place, among] = [bars.place(bar), `of ${plural(total, "cell")} at ${where}`];
      let below = 0;
      for (const [isSelected, sizes] of [
        [true, chosen],
        [false, counts.map((cells, at) => cells - chosen[at])],
      ] as const) {
        for (const [at, size] of pooled(sizes, thinnest * total)) {
          const { label, colour } = at < MOST_STACKED ? entries[at] : RARER;
          const tip = [label, `${percent((at < MOST_STACKED ? counts[at] : size) / total)} ${among}`];
          if (mask && at < MOST_STACKED) tip.push(`${count(chosen[at])} selected`);
          const [low, high] = [below / total, (below + size) / total];
          below += size;
          rows.push({ ...place, bar, label, size, colour, tip, low, high, selected: isSelected });
        }
      }
    }
    return rows;
  }

  const tables = useMemo(() => ({ rows: stacked(kinds > FEW_KINDS ? THINNEST : 0) }), [bars, entries, all, selected]);
  const counted = () =>
    stacked(0).map(({ bar, label, size, low, high, selected }) => {
      return { at: bars.labels[bar], combination: label, cells: size, share: high - low, ...(mask && { selected }) };
    });
  return (
    <div class="iw-stacks">
      <Chart
        name={bars.chart}
        label="Frequency of the combinations"
        tables={tables}
        onPick={({ bar }, event) => selection.toggle(...bars.cells(bar), event.shiftKey)}
      />
      <Downloads name="Frequencies" legend={entries.slice(0, MOST_STACKED)} rows={counted} />
    </div>
  );
}

/** List the sizes that are not 0, by their places. Those below `least` join the rarer combinations. */
function pooled(sizes: Uint32Array, least: number): [at: number, size: number][] {
  const own: [number, number][] = [];
  let rest = 0;
  for (const [at, size] of sizes.entries()) {
    if (at === MOST_STACKED || size < least) rest += size;
    else if (size) own.push([at, size]);
  }
  return rest ? [...own, [MOST_STACKED, rest]] : own;
}
