/** The Pseudotime view: each pathway's activity along the lineage, with a brush. */
import { useMemo, useRef, useState } from "preact/hooks";
import type { View } from "vega";
import { Downloads } from "../export/downloads";
import { count, plural, short } from "../format";
import { floats, indices, useAct, useLive, usePart } from "../kernel";
import type { Activity, Axis, Ordering } from "../state";
import { Chart } from "../ui/chart";
import { Button, Empty, Select, Swatch } from "../ui/controls";
import { JobStatus, useRunning } from "../ui/job";
import { binAt, binLabel, type Span, spanCells, spansOf } from "./bins";
import { NoResult } from "./combinations";
import { binMeans, binShares, crossTally } from "./counting";
import { OrderForm } from "./order-form";
import type { Mask, Selection } from "./selection";

const MEASURES = [
  { value: "calls", label: "Share called on" },
  { value: "probability", label: "Mean probability" },
];

export function Pseudotime({ selection }: { selection: Selection }) {
  const axis = usePart("axis");
  const activity = usePart("activity");
  const { current } = usePart("lineage");
  const { measure } = usePart("toolbar");
  const running = useRunning("pseudotime");
  const act = useAct();
  const live = useLive();
  const [editing, setEditing] = useState(false);

  let content = <NoResult />;
  if (editing) {
    content = <OrderForm selection={selection} onDone={() => setEditing(false)} />;
  } else if (!axis.edges && !live) {
    content = <Empty title="The cells have no order" text="No pseudotime was computed before this page was written." />;
  } else if (!axis.edges) {
    content = (
      <Empty title="The cells have no order yet" text="Pick a lineage, a root or a column to see the signals change.">
        <Button primary disabled={running} onClick={() => setEditing(true)}>
          Order the cells
        </Button>
      </Empty>
    );
  } else if (activity.pathways) {
    content = (
      <>
        <Lines axis={axis} activity={activity} asCalls={activity.calls && measure === "calls"} selection={selection} />
        <p class="iw-caption" title={describeOrder(current)}>
          {describeOrder(current)}
        </p>
      </>
    );
  }
  return (
    <section class="iw-view iw-pseudotime" aria-label="Pseudotime">
      <header>
        <h4>Pseudotime</h4>
        {!editing && axis.edges && (
          <>
            {activity.pathways && !activity.calls && <span class="iw-muted">mean score</span>}
            {activity.pathways && activity.calls && (
              <Select
                label="Measure"
                value={measure}
                options={MEASURES}
                onChange={(to) => act("choose", { measure: to })}
              />
            )}
            {live && (
              <Button disabled={running} onClick={() => setEditing(true)}>
                Reorder
              </Button>
            )}
          </>
        )}
      </header>
      {content}
      {!editing && <JobStatus name="pseudotime" />}
    </section>
  );
}

function describeOrder(order: Ordering | null): string {
  if (!order) return "iris_pseudotime";
  const root = Array.isArray(order.root) ? `the cell in row ${order.root[0]}` : order.root;
  const source = order.column?.replace(/^iris_pseudotime_/, "") ?? order.lineage?.join(" → ") ?? `From ${root}`;
  const unreachable = order.unreachable ? `${plural(order.unreachable, "cell")} unreachable. ` : "";
  return `${order.stale ? "Stale: what it came from has changed. " : ""}${order.ordered ? "" : "Not in the order given. "}${unreachable}${source}`;
}

function lineRows(axis: Axis, activity: Activity, asCalls: boolean, mask: Mask) {
  const { edges } = axis;
  const [index, bins] = [indices(axis.index), edges.length - 1];
  const { entries, index: combination } = activity.combinations;
  const tallied = asCalls && crossTally(index, bins, indices(combination), entries.length, mask);
  return activity.pathways.flatMap(({ name, colour, values, unreliable }, row) => {
    const on = entries.map((entry) => entry.on[row]);
    const means = tallied ? binShares(tallied, bins, on) : values ? binMeans(index, bins, floats(values), mask) : [];
    const gaps = [...new Set(means.map(({ bin }, at) => bin - at))];
    return means.map(({ bin, cells, mean, error }, at) => ({
      pathway: name,
      run: `${gaps.indexOf(bin - at)} ${name}`, // changes at each empty bin, which no line may bridge
      colour,
      time: (edges[bin] + edges[bin + 1]) / 2,
      cells,
      mean,
      error,
      low: mean - (error ?? 0),
      high: mean + (error ?? 0),
      tip: [
        `${name}${unreliable ? " (unreliable)" : ""}: ${short(mean)}${error === null ? "" : ` ± ${short(error)} SE`}`,
        `${plural(cells, "cell")} at ${binLabel(axis, bin)}`,
      ],
    }));
  });
}

interface LinesProps {
  axis: Axis;
  activity: Activity;
  asCalls: boolean;
  selection: Selection;
}

function Lines({ axis, activity, asCalls, selection }: LinesProps) {
  const act = useAct();
  const view = useRef<View | null>(null);
  const [dragged, setDragged] = useState<Span | null>(null);
  const { mask, rules } = selection;
  const ordered = ([from, to]: Span): Span => [Math.min(from, to), Math.max(from, to)];
  const lastBin = axis.edges.length - 2;

  const all = useMemo(() => lineRows(axis, activity, asCalls, null), [axis, activity, asCalls]);
  const rows = useMemo(
    () => (mask ? lineRows(axis, activity, asCalls, mask) : all),
    [axis, activity, asCalls, mask, all],
  );
  const spans = dragged ? [ordered(dragged)] : spansOf(axis, mask ? rules : []);
  const shaded = JSON.stringify(
    spans.map(([first, last]) => ({ start: axis.edges[first], end: axis.edges[last + 1] })),
  );
  const tables = useMemo(() => ({ rows, context: all, brush: JSON.parse(shaded) }), [rows, all, shaded]);

  function binUnder(event: PointerEvent): number {
    const margin = (view.current?.padding() as { left: number } | undefined)?.left ?? 0;
    const x = event.clientX - (event.currentTarget as HTMLElement).getBoundingClientRect().left - margin;
    return binAt(axis, view.current?.scale("x").invert(x));
  }

  function release(event: PointerEvent) {
    if (dragged) selection.toggle(...spanCells(axis, ordered(dragged)), event.shiftKey);
    setDragged(null);
  }

  function press(event: KeyboardEvent) {
    if (event.key === "Escape") selection.clear();
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!step) return;
    event.preventDefault();
    const [first, last] = spans[0] ?? [-step, -step];
    const next: Span = [event.shiftKey ? Math.max(first, 0) : first + step, last + step];
    if (next[0] >= 0 && next[0] <= next[1] && next[1] <= lastBin) selection.select(...spanCells(axis, next), false);
  }

  return (
    <>
      <div class="iw-keys">
        {activity.pathways.map(({ name, colour, column, unreliable }) => (
          <button
            key={name}
            type="button"
            title={`Colour the cells by ${name}`}
            onClick={() => act("choose", { colour: `column:${column}` })}
          >
            <Swatch colour={colour} />
            {unreliable ? `${name}†` : name}
          </button>
        ))}
      </div>
      <div
        class="iw-brush"
        role="slider"
        tabIndex={0}
        aria-label="Pseudotime brush. Drag, or move it with the arrow keys and widen it with Shift."
        aria-valuemin={0}
        aria-valuemax={lastBin}
        aria-valuenow={spans[0]?.[0] ?? 0}
        onPointerDown={(event) => {
          if (event.button || all.length === 0) return;
          event.currentTarget.setPointerCapture(event.pointerId);
          setDragged([binUnder(event), binUnder(event)]);
        }}
        onPointerMove={(event) => {
          const bin = event.buttons ? binUnder(event) : null;
          if (bin !== null) setDragged((span) => span && [span[0], bin]);
        }}
        onPointerUp={release}
        onPointerCancel={() => setDragged(null)}
        onKeyDown={press}
      >
        <Chart
          key={activity.calls}
          name={activity.calls ? "calls" : "scores"}
          label="Activity of each pathway along pseudotime"
          tables={tables}
          onView={(created) => {
            view.current = created;
          }}
        />
        {rows.length === 0 && (
          <small class="iw-aside">None of the {count(selection.size)} selected cells is on this lineage</small>
        )}
      </div>
      <Downloads
        name="Pseudotime"
        legend={activity.pathways.map(({ name, colour }) => ({ label: name, colour }))}
        rows={() => rows.map(({ pathway, time, cells, mean, error }) => ({ pathway, time, cells, mean, error }))}
      />
    </>
  );
}
