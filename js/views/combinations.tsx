/** The Combinations view: an UpSet plot, beside the combinations' frequency along pseudotime or by group. */
import { useMemo } from "preact/hooks";
import { Downloads } from "../export/downloads";
import { count, plural } from "../format";
import { indices, useAct, useLive, usePart } from "../kernel";
import type { Activity } from "../state";
import { Chart } from "../ui/chart";
import { Button, Empty, Select, Swatch } from "../ui/controls";
import { tally } from "./counting";
import { Frequency } from "./frequency";
import type { Selection } from "./selection";

const MOST_BARS = 16;
const MOST_KEYED = 4;
const ROW_HEIGHT = 14;

export function NoResult() {
  const act = useAct();
  if (!useLive())
    return <Empty title="No signals to show" text="Nothing was predicted before this page was written." />;
  return (
    <Empty title="No signals to show yet" text="Predict with a model, or score response genes.">
      <Button onClick={() => act("go", { step: "predict" })}>Go to Predict</Button>
    </Empty>
  );
}

export function Combinations({ selection }: { selection: Selection }) {
  const activity = usePart("activity");
  const { column, columns } = usePart("grouping");
  const axis = usePart("axis");
  const act = useAct();
  const kinds = activity.pathways ? activity.combinations.entries.length : 0;
  return (
    <section class="iw-view iw-combinations" aria-label="Combinations">
      <header>
        <h4>Combinations</h4>
        {activity.pathways && (
          <>
            <span class="iw-muted iw-note">
              {activity.calls ? "of pathways called on" : "of scores in their top quarter; these are not calls"}
              {kinds > MOST_BARS && `; bars for ${MOST_BARS} of ${count(kinds)}`}
            </span>
            {kinds <= MOST_KEYED && (
              <div class="iw-keys">
                {activity.combinations.entries.map(({ label, colour }) => (
                  <span key={label}>
                    <Swatch colour={colour} />
                    {label}
                  </span>
                ))}
              </div>
            )}
            <Select
              label="Frequency by"
              titled
              value={column}
              options={[{ value: "", label: axis.edges ? "pseudotime" : "choose" }, ...columns]}
              onChange={(to) => act("choose", { frequency_by: to || null })}
            />
          </>
        )}
      </header>
      {activity.pathways ? (
        <div class="iw-halves">
          <UpSet activity={activity} selection={selection} />
          <Frequency combinations={activity.combinations} selection={selection} />
        </div>
      ) : (
        <NoResult />
      )}
    </section>
  );
}

function UpSet({ activity, selection }: { activity: Activity; selection: Selection }) {
  const { pathways, combinations } = activity;
  const { entries } = combinations;
  const { mask } = selection;
  const index = indices(combinations.index);
  const sizes = useMemo(() => tally(index, entries.length), [index, entries]);

  const selected = useMemo(() => (mask ? tally(index, sizes.length, mask) : sizes), [index, sizes, mask]);
  const slots = useMemo(() => shownEntries(selected), [selected]);

  const bars = useMemo(() => {
    const rows = slots.map((slot) => {
      const { label, colour } = entries[slot];
      const share = `${mask ? `${count(selected[slot])} selected of ` : ""}${plural(sizes[slot], "cell")}`;
      return { slot, colour, cells: sizes[slot], selected: selected[slot], tip: [label, share] };
    });
    return { rows };
  }, [slots, entries, sizes, selected, mask]);

  // Most selections leave the same combinations on show.
  const dots = useMemo(() => {
    const rows = slots.flatMap((slot) =>
      pathways.map(({ name, colour, unreliable }, row) => {
        const { label, on } = entries[slot];
        return { slot, tip: [label], row, colour, pathway: unreliable ? `${name}†` : name, on: on[row] };
      }),
    );
    return { rows };
  }, [slots.join(), entries, pathways]);

  const everyCombination = () =>
    entries.map(({ label }, at) => ({ combination: label, cells: sizes[at], selected: mask && selected[at] }));

  function pick({ slot }: { slot: number }, event: MouseEvent) {
    const { rule } = entries[slot];
    if (rule) selection.toggle(rule, (cell) => index[cell] === slot, event.shiftKey);
  }

  return (
    <div class="iw-upset" style={{ gridTemplateRows: `minmax(64px, 1fr) ${pathways.length * ROW_HEIGHT + 2}px` }}>
      <Chart name="bars" label="Cells in each combination" tables={bars} onPick={pick} />
      <Chart name="dots" label="Pathways in each combination" tables={dots} onPick={pick} />
      <Downloads name="Combinations" rows={everyCombination} />
    </div>
  );
}

/** The commonest combinations, making room for the commonest among the selected cells. */
function shownEntries(selected: Uint32Array): number[] {
  const slots = [...selected.keys()];
  const favoured = slots.filter((slot) => selected[slot]).sort((a, b) => selected[b] - selected[a]);
  return [...new Set([...favoured.slice(0, MOST_BARS / 2), ...slots])].slice(0, MOST_BARS).sort((a, b) => a - b);
}
