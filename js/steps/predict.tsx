/** Step 3: predict with a model, or score response genes, and see how well the genes matched. */
import { count, percent, plural } from "../format";
import { useAct, usePart } from "../kernel";
import type { Coverage } from "../state";
import { Badge, Button, Facts, Message, PathForm, PathwayName } from "../ui/controls";
import { JobStatus, useRunning } from "../ui/job";
import { Checkpoints } from "./checkpoints";
import { DataFacts } from "./data-facts";
import { ModelPathways } from "./train";

export function Predict() {
  const { data, done } = usePart("shell");
  const act = useAct();
  return (
    <div class="iw-stack">
      <div class="iw-row">
        <DataFacts title="Cells to predict" data={data} choice="layer" />
        <Button primary={done.predict} onClick={() => act("go", { step: "explore" })}>
          Explore
        </Button>
      </div>
      <Calls />
      <Scores />
    </div>
  );
}

function Calls() {
  const { summary, loaded, stored, offered } = usePart("model");
  const { coverage } = usePart("reports");
  const { data } = usePart("shell");
  const running = useRunning("predict");
  const act = useAct();
  const current = coverage?.modelHash === summary?.hash;
  const usable = loaded || stored;
  return (
    <section class="iw-box iw-method">
      <div class="iw-stack">
        <h4>IRIS calls {summary?.simulated && <Badge>simulated model</Badge>}</h4>
        <p class="iw-muted">
          {usable
            ? "The model gives each cell a probability for each pathway, and calls it on above 0.5."
            : "Train a model on screens in step 1, or open one that was saved."}
        </p>
        {summary && usable && (
          <div class="iw-row">
            <ModelPathways summary={summary} />
            <span class="iw-spacer" />
            <Button primary={!current} disabled={running || !!data.problem} onClick={() => act("predict")}>
              {current ? "Predict again" : "Predict"}
            </Button>
          </div>
        )}
        <JobStatus name="predict" />
        {coverage && !current && <Message kind="warning" text="The report and the views come from another model." />}
        <PathForm
          label={usable ? "Or use a saved model" : "Saved model"}
          placeholder="model or scANVI folder"
          button="Open model"
          onSubmit={(path) => act("load_model", { path })}
        />
        {offered.length > 0 && <Checkpoints key={offered.map((c) => c.file).join()} offered={offered} />}
      </div>
      {coverage && <Matches coverage={coverage} />}
    </section>
  );
}

function Matches({ coverage }: { coverage: Coverage }) {
  const act = useAct();
  const { unfamiliar } = coverage;
  function show(column: string) {
    act("choose", { colour: `column:${column}` });
    act("go", { step: "explore" });
  }
  const matched = coverage.matches.reduce((sum, [, genes]) => sum + genes, 0);
  const rows = coverage.pathways.map(({ pathway, coverage, unreliable }) => ({
    pathway,
    unreliable,
    share: coverage,
    text: percent(coverage),
  }));
  return (
    <div class="iw-report">
      <h5>
        {count(matched)} of the model's {count(coverage.genes)} genes matched
      </h5>
      <Facts facts={Object.fromEntries(coverage.matches.map(([how, genes]) => [`By ${how}`, count(genes)]))} />
      <Shares caption="Coverage, weighted by each gene's importance" rows={rows} />
      {coverage.absent.length > 0 && (
        <p class="iw-muted">Not measured, most important first: {coverage.absent.join(", ")}.</p>
      )}
      {coverage.emptyCells > 0 && (
        <p class="iw-muted">No prediction for {plural(coverage.emptyCells, "empty cell")}.</p>
      )}
      {unfamiliar && (
        <div class="iw-row">
          <span>{plural(unfamiliar.cells, "cell")} unlike any in training: trust those calls less.</span>
          <span class="iw-spacer" />
          <Button onClick={() => show(unfamiliar.column)}>Show them</Button>
        </div>
      )}
    </div>
  );
}

function Scores() {
  const { scores } = usePart("reports");
  const { data } = usePart("shell");
  const running = useRunning("score");
  const act = useAct();
  const rows = scores.map(({ pathway, found, total, missing }) => ({
    pathway,
    share: found / Math.max(total, 1),
    text: `${found} of ${total}`,
    title: missing && `Not measured: ${missing}`,
  }));
  return (
    <section class="iw-box iw-method">
      <div class="iw-stack">
        <h4>
          Response-gene scores <Badge>scores, not calls</Badge>
        </h4>
        <p class="iw-muted">The summed expression of a few known targets of each pathway. It needs no screens.</p>
        <div class="iw-row">
          <Button disabled={running || !!data.problem} onClick={() => act("score")}>
            Score response genes
          </Button>
        </div>
        <JobStatus name="score" />
      </div>
      {rows.length > 0 && (
        <div class="iw-report">
          <Shares caption="Response genes found" rows={rows} />
        </div>
      )}
    </section>
  );
}

interface Share {
  pathway: string;
  share: number;
  text: string;
  unreliable?: string;
  title?: string;
}

function Shares({ caption, rows }: { caption: string; rows: Share[] }) {
  const { colours } = usePart("shell");
  return (
    <table class="iw-shares">
      <caption>{caption}</caption>
      <tbody>
        {rows.map(({ pathway, share, text, unreliable, title }) => (
          <tr key={pathway} title={title}>
            <th scope="row">
              <PathwayName name={pathway} unreliable={unreliable} />
            </th>
            <td>
              <span class="iw-meter">
                <span style={{ width: `${100 * share}%`, background: colours[pathway] }} />
              </span>
            </td>
            <td class="iw-numeric">{text}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
