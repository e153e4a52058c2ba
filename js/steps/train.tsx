/** Step 2: watch the training, and keep the model. */
import { useMemo } from "preact/hooks";
import { Downloads } from "../export/downloads";
import { count, duration } from "../format";
import { useAct, usePart } from "../kernel";
import type { ModelSummary } from "../state";
import { Chart } from "../ui/chart";
import { Badge, Button, Empty, Facts, PathForm, PathwayName } from "../ui/controls";
import { JobStatus } from "../ui/job";
import { TrainButton } from "./screens";

export function Train() {
  const { summary, loaded, stored } = usePart("model");
  const { table, columns } = usePart("screens");
  const job = usePart("jobs").train;
  const act = useAct();
  const startTraining =
    table && columns ? (
      <TrainButton table={table} />
    ) : (
      <Button onClick={() => act("go", { step: "screens" })}>Choose screens</Button>
    );
  let content = (
    <Empty title="No model yet" text="A model learns each pathway's response from the screens that you tick in step 1.">
      {startTraining}
    </Empty>
  );
  if (job?.status === "running") {
    content = (
      <>
        <Loss losses={job.losses} last={job.total ?? 0} />
        <p class="iw-muted">You can run other cells meanwhile.</p>
      </>
    );
  } else if (summary) {
    const { losses } = summary.provenance;
    content = (
      <>
        <div class="iw-pair">
          <ModelFacts summary={summary} />
          {losses.length > 0 && <Loss losses={losses} last={losses.at(-1)?.[0] ?? 0} />}
        </div>
        <footer class="iw-footer">
          {loaded && (
            <PathForm
              label={stored ? "Model folder" : "The model is not saved yet. Folder:"}
              initial={summary.path ?? "iris_model"}
              button="Save model"
              onSubmit={(path) => act("save_model", { path })}
            />
          )}
          {!loaded && !stored && <span class="iw-muted">This model was not saved. Its predictions are kept.</span>}
          <span class="iw-spacer" />
          {loaded || stored ? (
            <Button primary onClick={() => act("predict")}>
              Predict
            </Button>
          ) : (
            startTraining
          )}
        </footer>
      </>
    );
  }
  return (
    <div class="iw-stack">
      <JobStatus name="train" />
      {content}
    </div>
  );
}

export function ModelPathways({ summary }: { summary: ModelSummary }) {
  return (
    <p class="iw-row iw-wrap">
      {summary.pathways.map(({ name, unreliable }) => (
        <PathwayName key={name} name={name} unreliable={unreliable} />
      ))}
    </p>
  );
}

function ModelFacts({ summary }: { summary: ModelSummary }) {
  const { provenance } = summary;
  return (
    <section class="iw-box">
      <h4>
        {"device" in provenance ? "Trained model" : "scANVI checkpoints"}{" "}
        {summary.simulated && <Badge>simulated</Badge>}
      </h4>
      <ModelPathways summary={summary} />
      {"device" in provenance ? (
        <>
          <Facts
            facts={{
              "Labelled cells": count(provenance.labelled_cells),
              "Unlabelled cells": count(provenance.unlabelled_cells),
              Genes: count(summary.genes),
            }}
          />
          <Facts
            facts={{
              "Ran on": provenance.device,
              Took: duration(provenance.seconds),
              Date: provenance.created.slice(0, 10),
            }}
          />
        </>
      ) : (
        <Facts
          facts={{
            Cells: count(provenance.cells),
            Genes: count(summary.genes),
            "Written by": `scvi-tools ${provenance.scvi_tools.join(", ")}`,
          }}
        />
      )}
      <Facts facts={{ Screens: provenance.screens.join(", ") }} />
    </section>
  );
}

function Loss({ losses, last }: { losses: [number, number][]; last: number }) {
  const tables = useMemo(() => ({ rows: losses.map(([step, loss]) => ({ step, loss, last })) }), [losses, last]);
  return (
    <section class="iw-box iw-loss">
      <h4>
        Loss <span class="iw-muted">per cell, as training goes on</span>
      </h4>
      <Chart name="loss" label="Training loss" tables={tables} />
      <Downloads name="Loss" rows={() => losses.map(([step, loss]) => ({ step, loss }))} />
    </section>
  );
}
