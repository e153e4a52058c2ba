/** Edit each pathway's response genes, add a pathway, or read them from a spreadsheet. */
import { useState } from "preact/hooks";
import { useAct, usePart } from "../kernel";
import { Badge, Button, Form, PathForm, PathwayName, TextField, useDraft } from "../ui/controls";
import { Check } from "./fields";
import type { GeneList } from "./state";

export function GeneLists() {
  const { sets } = usePart("gene_lists");
  const { data } = usePart("shell");
  const act = useAct();
  return (
    <>
      <Check
        question="Response genes give the scores and a baseline for IRIS, and are marked in the rankings. Write a weight after its gene, as in HES1 2, HEY1."
        button="Score response genes"
        job="score"
        obstacle={!!data.problem && "Scores need counts"}
        onRun={() => act("score")}
        beside={
          <PathForm
            label="Spreadsheet with the columns pathway, gene and weight"
            placeholder="genes.xlsx"
            button="Read genes"
            onSubmit={(path) => act("read_genes", { path })}
          />
        }
      />
      <div class="iw-lists">
        {sets.map((list) => (
          <List key={list.pathway} list={list} />
        ))}
        <NewList key={sets.length} />
      </div>
    </>
  );
}

function List({ list }: { list: GeneList }) {
  const { pathway, builtIn, edited, outdated, matched } = list;
  const [text, setText] = useDraft(list.text);
  const act = useAct();
  return (
    <Form class="iw-list" onSubmit={() => act("set_genes", { pathway, text, replace: true })}>
      <PathwayName name={pathway} />
      <TextField label={`Genes of ${pathway}`} value={text} onInput={setText} />
      <span
        class="iw-muted"
        title={matched?.missing.length ? `Not measured: ${matched.missing.join(", ")}` : undefined}
      >
        {matched && `${matched.found} of ${matched.total} measured`}
      </span>
      <span class="iw-row">
        {text !== list.text && <Button primary>Apply</Button>}
        {edited && text === list.text && (
          <Button onClick={() => act("forget_genes", { pathway })}>{builtIn ? "Reset" : "Remove"}</Button>
        )}
        {outdated && <Badge title="Its score was made with other genes">score again</Badge>}
      </span>
    </Form>
  );
}

function NewList() {
  const [pathway, setPathway] = useState("");
  const [text, setText] = useState("");
  const act = useAct();
  return (
    <Form class="iw-list" onSubmit={() => act("set_genes", { pathway, text })}>
      <TextField label="New pathway" placeholder="NOTCH" value={pathway} onInput={setPathway} />
      <TextField label="Genes of the new pathway" placeholder="HES1 2, HEY1, NRARP" value={text} onInput={setText} />
      <span />
      <span>
        <Button icon="plus" disabled={!pathway.trim() || !text.trim()}>
          Add
        </Button>
      </span>
    </Form>
  );
}
