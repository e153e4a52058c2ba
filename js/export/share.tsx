/** The Share drawer: choose what a web page holds, and copy the methods. */
import { labelIn, Ticks, useForm, without } from "../checks/fields";
import { useAct, usePart } from "../kernel";
import type { ShareOffer } from "../state";
import { Button, Form, TextField } from "../ui/controls";
import { Copyable } from "../ui/copyable";
import { useRunning } from "../ui/job";

export function ShareDrawer() {
  const { offer } = usePart("share");
  if (!offer) return null;
  return (
    <div class="iw-drawer iw-stack iw-share">
      <PageForm offer={offer} />
      <details>
        <summary>Methods text</summary>
        <Copyable label="Methods for these results" text={offer.methods} />
      </details>
    </div>
  );
}

function PageForm({ offer }: { offer: ShareOffer }) {
  const act = useAct();
  const running = useRunning("share");
  const { form, change, field } = useForm(
    offer.form ?? { path: "iris_results.html", title: "IRIS results", genes: "", columns: offer.usual, leftOut: [] },
  );
  const results = offer.results.map(({ value }) => value);
  return (
    <>
      <p>
        Write one web page that opens without Python or a network. It holds the three views as they are now, the
        methods, and only what is ticked here.
      </p>
      <Ticks
        legend="Columns"
        options={offer.columns}
        ticked={form.columns}
        onChange={(columns) => change({ columns })}
      />
      <Ticks
        legend="Results"
        options={results}
        label={labelIn(offer.results)}
        ticked={without(results, form.leftOut)}
        onChange={(to) => change({ leftOut: without(results, to) })}
      />
      <Form onSubmit={() => act("export_page", { form })}>
        <TextField label="Genes to share" placeholder="AXIN2, ID1" {...field("genes")} />
        <TextField label="Title" {...field("title")} />
        <TextField label="File for the page" {...field("path")} />
        <Button primary disabled={running || !form.path.trim()}>
          Write page
        </Button>
      </Form>
    </>
  );
}
