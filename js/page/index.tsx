/** The page that `iw.export_html` writes. */
import { render } from "preact";
import { useState } from "preact/hooks";
import { Report } from "../checks/report";
import { plural } from "../format";
import { Kernel, Live } from "../kernel";
import { Explore } from "../steps/explore";
import { Badge, Button, Message } from "../ui/controls";
import { Copyable } from "../ui/copyable";
import { TooltipLayer } from "../ui/tooltip";
import { standIn } from "./stand-in";
import type { Contents } from "./state";
import { unpack } from "./unpack";

function Page({ contents: { title, parts, results, methods, holds } }: { contents: Contents }) {
  const [shown, setShown] = useState(0);
  const { data, outdated } = parts.shell;
  return (
    <main class="iw">
      <TooltipLayer>
        <header class="iw-header">
          <h1>{title}</h1>
          <span class="iw-spacer" />
          {data.simulated && <Badge>Simulated data</Badge>}
          <span class="iw-muted">{plural(data.cells, "cell")}</span>
        </header>
        <div class="iw-body iw-stack">
          {outdated && <Message kind="warning" text={outdated} />}
          <Explore />
          {results.length > 0 && (
            <>
              <nav class="iw-row iw-wrap iw-sections" aria-label="Results">
                <h2>Results</h2>
                {results.map((result, at) => (
                  <Button key={at} pressed={at === shown} onClick={() => setShown(at)}>
                    {result.title}
                  </Button>
                ))}
              </nav>
              <Report key={shown} result={results[shown].report} />
            </>
          )}
          <h2>Methods</h2>
          <Copyable label="Methods" text={methods} />
          <h2>What this file holds</h2>
          <ul class="iw-holds">
            {holds.map((line) => (
              <li key={line}>{line}</li>
            ))}
          </ul>
        </div>
      </TooltipLayer>
    </main>
  );
}

const contents = await unpack(document.getElementById("contents")?.textContent ?? "");
render(
  <Kernel.Provider value={standIn(contents)}>
    <Live.Provider value={false}>
      <Page contents={contents} />
    </Live.Provider>
  </Kernel.Provider>,
  document.body.appendChild(document.createElement("div")),
);
