// The API explorer: write an operation, run it, and browse the schema beside it.

import { fill, h } from "../core/dom.js";
import { heldKey } from "../core/key.js";
import { messageOf } from "../core/words.js";
import { button, field, input, select } from "../parts/controls.js";
import { card, heading, note } from "../parts/layout.js";
import { answerView } from "./answer.js";
import { completions } from "./completion.js";
import { codeEditor } from "./editor.js";
import { example } from "./example.js";
import { reference } from "./reference.js";
import { ask, listen, requestBody } from "./run.js";
import { readSchema } from "./schema.js";
import { operationAt } from "./tokens.js";

/** @typedef {{query: string, variables: string}} Draft */

const DRAFT = "shelfgraph.explorer";
const MOST_EARLIER = 30;
const MOST_EVENTS = 50;
const FIRST_QUERY = `# Ctrl+Enter runs the operation at the caret.
# Ctrl+Space offers the names that fit there.
{
  stores(first: 3) {
    nodes {
      id
      esls(first: 2) {
        nodes { barcode state image { url } }
      }
    }
  }
}
`;

/** What was run or replaced since the console was loaded, newest first. @type {Draft[]} */
let earlier = [];

/** @type {import("../core/place.js").Page} */
export async function explorerPage({ signal }) {
  const schema = await readSchema();
  const query = codeEditor("Operation", (text) => completions(schema, text));
  const variables = codeEditor("Variables");
  const otherKey = input({ type: "password" });
  const status = h("p", { className: "muted", role: "status" }, "Nothing has been run yet.");
  const answers = h("div", "answers");
  const history = h("span");
  let running = new AbortController();
  const stop = Object.assign(
    button("Stop", () => running.abort()),
    { hidden: true },
  );

  const draft = () => ({ query: query.box.value, variables: variables.box.value });
  const keep = () => sessionStorage.setItem(DRAFT, JSON.stringify(draft()));

  function load(/** @type {Draft} */ loaded) {
    query.set(loaded.query);
    variables.set(loaded.variables);
    keep();
  }

  function replaceWith(/** @type {Draft} */ next) {
    remember();
    load(next);
    query.box.focus();
  }

  function remember() {
    const present = draft();
    const others = earlier.filter((each) => each.query !== present.query || each.variables !== present.variables);
    earlier = [present, ...others].slice(0, MOST_EARLIER);
    const title = (/** @type {Draft} */ each) => each.query.replaceAll(/(#.*|\s)+/g, " ").slice(0, 70);
    const options = earlier.map((each, index) => [String(index), title(each)]);
    const picker = select([["", "History"], ...options], "", "History");
    picker.onchange = () => replaceWith(earlier[Number(picker.value)]);
    fill(history, picker);
  }

  function pointAt(/** @type {import("./answer.js").Place} */ { line, column }) {
    const start = query.box.value.split("\n", line - 1).reduce((sum, text) => sum + text.length + 1, column - 1);
    query.box.focus();
    query.box.setSelectionRange(start, start + (/^\w+/.exec(query.box.value.slice(start))?.[0].length ?? 1));
  }

  /** @type {(ownSignal: AbortSignal) => Promise<string>} */
  function send(ownSignal) {
    const operation = operationAt(query.box.value, query.box.selectionStart);
    let count = 0;
    const request = {
      body: requestBody(query.box.value, operation?.name, variables.box.value),
      key: otherKey.value.trim() || heldKey(),
      signal: ownSignal,
      onAnswer(/** @type {unknown} */ answer) {
        count += 1;
        answers.prepend(answerView(answer, pointAt));
        answers.children[MOST_EVENTS]?.remove();
        fill(status, `Listening. Events so far: ${count}, newest first`);
      },
    };
    return operation?.kind === "subscription" ? listen(request, () => fill(status, "Listening")) : ask(request);
  }

  async function run() {
    running.abort();
    const own = new AbortController();
    running = own;
    remember();
    fill(answers);
    fill(status, "Running");
    stop.hidden = false;
    let ending = "Stopped";
    try {
      ending = await send(own.signal);
    } catch (error) {
      if (!own.signal.aborted) {
        ending = "There is no answer";
        fill(answers, note("bad", messageOf(error)));
      }
    }
    if (running !== own) return;
    fill(status, ending);
    stop.hidden = true;
  }

  signal.addEventListener("abort", () => running.abort());
  load(JSON.parse(sessionStorage.getItem(DRAFT) ?? "null") ?? { query: FIRST_QUERY, variables: "" });
  remember();
  const writing = card(
    "Operation",
    query.element,
    h("h2", "", "Variables"),
    variables.element,
    h("details", "", h("summary", "", "Run with another key"), field("Other key", otherKey, "It is not kept.")),
  );
  writing.oninput = keep;
  writing.onkeydown = ({ key, ctrlKey, metaKey, repeat }) => {
    if (key === "Enter" && (ctrlKey || metaKey) && !repeat) void run();
  };
  const advice = "Operations run on this server's real data, with your key's rights.";
  return [
    heading(
      "API explorer",
      advice,
      history,
      stop,
      button("Run", () => void run(), "primary"),
    ),
    h(
      "div",
      "explorer",
      writing,
      Object.assign(card("Answer", status, answers), { ariaLabel: "Answer" }),
      reference(schema, (kind, member) => replaceWith(example(schema, kind, member))),
    ),
  ];
}
