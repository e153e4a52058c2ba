/** Step 1: choose the screens and pathways to learn from. */
import { useState } from "preact/hooks";
import { plural } from "../format";
import { useAct, usePart } from "../kernel";
import type { PathwayColumn, ScreenTable } from "../state";
import { Button, Empty, PathForm, Select } from "../ui/controls";
import { JobStatus, useRunning } from "../ui/job";
import { DataFacts } from "./data-facts";
import { LabelForm } from "./label-form";
import { Matrix } from "./matrix";
import { PaperForm, RecipeMenu } from "./recipe";

export function Screens() {
  const { table, columns } = usePart("screens");
  const { data } = usePart("shell");
  const { paper } = usePart("recipe");
  const act = useAct();
  const [form, setForm] = useState<{ editing?: PathwayColumn } | null>(null);
  if (!table) {
    return (
      <Empty
        title="No screens to learn from"
        text="Screens are cells whose treatment is known. Without them, you can still use a saved model or score known response genes."
      >
        <Button primary onClick={() => act("go", { step: "predict" })}>
          Continue without screens
        </Button>
        <OpenScreens />
      </Empty>
    );
  }
  const screenKey = columns ? (
    <Select
      label="Column that names the screens"
      value={table.screenKey}
      placeholder="none"
      options={columns.map((column) => column.name)}
      onChange={(key) => act("choose", { screen_key: key, unticked_screens: [] })}
    />
  ) : (
    (table.screenKey ?? "none")
  );
  const asking = columns && (form || table.pathways.length === 0);
  return (
    <div class="iw-stack">
      <div class="iw-pair">
        <DataFacts
          title="Screens"
          data={table.data}
          choice={columns && "screen_layer"}
          more={{ "Split by": screenKey }}
        />
        <DataFacts title="Cells to predict" data={data} choice="layer" />
      </div>
      <Matrix table={table} onEdit={columns && ((editing) => setForm({ editing }))} />
      {asking && (
        <LabelForm
          key={form?.editing?.name}
          columns={columns}
          pathways={table.pathways}
          editing={form?.editing}
          onDone={() => setForm(null)}
        />
      )}
      {paper && <PaperForm paper={paper} pathways={table.pathways} />}
      <footer class="iw-footer">
        {columns ? (
          <>
            {!asking && (
              <Button icon="plus" onClick={() => setForm({})}>
                Add a pathway
              </Button>
            )}
            <RecipeMenu />
            <span class="iw-spacer" />
            <TrainButton table={table} />
          </>
        ) : (
          <OpenScreens note="The last model was trained on these screens. Open them to train again." />
        )}
      </footer>
    </div>
  );
}

/** The Train button, with what it will train on or what stands in its way. */
export function TrainButton({ table }: { table: ScreenTable }) {
  const { data } = usePart("shell");
  const act = useAct();
  const running = useRunning("train");
  const screens = table.screens.filter((screen) => screen.ticked);
  const pathways = table.pathways.filter((pathway) => pathway.ticked);
  const cells = screens.reduce((sum, screen) => sum + screen.cells, 0);
  const obstacle = [
    running && "Training is under way",
    (table.data.problem || data.problem) && "Training needs counts",
    screens.length === 0 && "Tick at least one screen",
    table.pathways.length === 0 && "Add a pathway first",
    pathways.length === 0 && "Tick at least one pathway",
  ].find(Boolean);
  return (
    <div class="iw-row">
      <span class="iw-muted">
        {obstacle ||
          `${plural(pathways.length, "pathway")}, ${plural(screens.length, "screen")}, ${plural(cells, "cell")}`}
      </span>
      <Button primary disabled={!!obstacle} onClick={() => act("train")}>
        Train
      </Button>
    </div>
  );
}

function OpenScreens({ note }: { note?: string }) {
  const act = useAct();
  return (
    <div class="iw-stack iw-open">
      {note && <p class="iw-muted">{note}</p>}
      <div class="iw-form">
        <PathForm
          label="Screens file"
          placeholder="screens.h5ad"
          button="Open screens"
          onSubmit={(path) => act("open_screens", { path })}
        />
        <Button onClick={() => act("open_screens", { path: null })}>Use these cells as screens</Button>
      </div>
      <JobStatus name="open" />
    </div>
  );
}
