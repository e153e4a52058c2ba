/** The share of each combination in each bin of pseudotime, or in each group such as a stage. */
import { useMemo } from "preact/hooks";
import { Downloads } from "../export/downloads";
import { count, percent, plural } from "../format";
import { integers, shorts, usePart } from "../kernel";
import type { Combinations, Rule } from "../state";
import { Chart } from "../ui/chart";
import { Empty } from "../ui/controls";
import { binLabel, spanCells } from "./bins";
import { crossTally } from "./counting";
import type { Selection } from "./selection";

/** Combinations beyond these, which Python gave no colour of their own either, are stacked as one. */
const MOST_STACKED = 24;
const AXIS_LETTERS = 52;
const RARE = "#b9b2a6";

/** What the bars stand for. */
interface Bars {
  chart: "alongAxis" | "byStage" | "byGroup";
  index: Int16Array;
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
      const index = shorts(grouping.index);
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
      index: shorts(axis.index),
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
    const index = integers(combinations.index).slice();
    for (let cell = 0; cell < index.length; cell++) if (index[cell] > MOST_STACKED) index[cell] = MOST_STACKED;
    return index;
  }, [combinations]);
  const all = useMemo(() => crossTally(bars.index, bars.labels.length, kind, kinds), [bars, kind, kinds]);

  const tables = useMemo(() => {
    const selected = mask ? crossTally(bars.index, bars.labels.length, kind, kinds, mask) : all;
    const rows = bars.labels.flatMap((where, bar) => {
      const counts = all.subarray(bar * kinds, (bar + 1) * kinds);
      const total = counts.reduce((sum, cells) => sum + cells, 0);
      let below = 0;
      // The selected cells go at the bottom, where their shares can be read off.
      return [true, false].flatMap((isSelected) =>
        [...counts].flatMap((cells, at) => {
          const chosen = selected[bar * kinds + at];
          const size = isSelected ? chosen : cells - chosen;
          if (!size) return [];
          const { label, colour } = at < MOST_STACKED ? entries[at] : { label: "Rarer combinations", colour: RARE };
          const tip = [label, `${percent(cells / total)} of ${plural(total, "cell")} at ${where}`];
          if (mask) tip.push(`${count(chosen)} selected`);
          const [low, high] = [below / total, (below + size) / total];
          below += size;
          return { ...bars.place(bar), bar, label, size, colour, tip, low, high, selected: isSelected };
        }),
      );
    });
    return { rows };
  }, [bars, kind, kinds, entries, all, mask]);

  const counted = () =>
    tables.rows.map(({ bar, label, size, low, high, selected }) => {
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
