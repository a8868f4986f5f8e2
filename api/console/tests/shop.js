// A real server on a new database, with a stocked store, and a browser that fails on any error in its console.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout } from "node:timers/promises";
import { chromium } from "playwright-core";

export const KEY = "sg_console-tests-0123456789-0123456789-0123";
export const MARKUP = "<img src=x onerror=alert(1)>";
export const PHONE = { viewport: { width: 390, height: 800 }, hasTouch: true };

/** Long enough that only something which will never happen runs into it. */
const PATIENCE = 60_000;

export const DESIGN = {
  format: 1,
  width: 296,
  height: 128,
  pages: [
    {
      elements: [
        { type: "text", x: 4, y: 4, width: 200, height: 36, value: "item.name", size: 15 },
        { type: "price", x: 100, y: 60, width: 160, height: 60, value: "item.price", size: 48 },
      ],
    },
  ],
};

export class Shop {
  #folder = mkdtempSync(join(tmpdir(), "shelfgraph-console-"));

  static async open() {
    const shop = new Shop();
    await shop.serve();
    shop.browser = await chromium.launch({ executablePath: process.env.CHROMIUM });
    await shop.ask(
      `mutation($document: JSON!) {
      eslTypeSet(input: { id: "small", width: 296, height: 128, colors: [WHITE, BLACK, RED] }) {
        userErrors { message } }
      a: designPublish(input: { id: "plain", document: $document, eslTypeIds: ["small"] }) { userErrors { message } }
      b: designPublish(input: { id: "summer", document: $document, eslTypeIds: ["small"] }) { userErrors { message } }
      communicationPackPublish(scenarios: [{ id: "always", designIds: ["plain"] }]) { userErrors { message } }
    }`,
      { document: DESIGN },
    );
    return shop;
  }

  /** Starts the server, again on the same port if it has run before. */
  async serve() {
    const listen = this.url ? new URL(this.url).host : "127.0.0.1:0";
    this.server = spawn(process.env.SHELFGRAPH_BINARY, ["serve", "--listen", listen], {
      cwd: this.#folder,
      env: { SHELFGRAPH_KEY: KEY },
    });
    this.url = await new Promise((resolve, reject) => {
      const said = [];
      for (const input of [this.server.stdout, this.server.stderr]) {
        createInterface({ input }).on("line", (line) => {
          said.push(line);
          const address = /127\.0\.0\.1:\d+/.exec(line);
          if (address) resolve(`http://${address[0]}`);
        });
      }
      this.server.on("close", () => reject(new Error(said.join("\n"))));
    });
  }

  async stop() {
    if (this.server.kill("SIGKILL")) await once(this.server, "exit");
  }

  async close() {
    await this.browser.close();
    await this.stop();
    rmSync(this.#folder, { recursive: true });
  }

  async ask(query, variables) {
    const headers = { authorization: `Bearer ${KEY}`, "content-type": "application/json" };
    const body = JSON.stringify({ query, variables });
    const { data, errors } = await (await fetch(`${this.url}/graphql`, { method: "POST", headers, body })).json();
    assert.deepEqual(errors ?? Object.values(data).flatMap((payload) => payload?.userErrors ?? []), []);
    return data;
  }

  /** A store with milk, tea and an item named in markup, on the ESLs ID-milk, ID-tea and ID-odd. */
  async store(id) {
    const items = [
      { itemId: "milk", name: "Whole milk", price: "1.15", gtin: "2000417010010" },
      { itemId: "tea", name: "Green tea", price: "2.49", gtin: "2000417010386" },
      { itemId: "odd", name: MARKUP, price: "9.99" },
    ];
    await this.ask(
      `mutation($id: ID!) { storeSet(input: { id: $id, locale: "en-IE", currency: "EUR",
      timeZone: "Europe/Dublin", gateway: SIMULATOR }) { userErrors { message } } }`,
      { id },
    );
    await this.setItems(id, items);
    await this.link(
      id,
      items.map(({ itemId }) => ({ barcode: `${id}-${itemId}`, items: [{ itemId }] })),
    );
    await this.delivered();
  }

  /** Until then, a live page replaces its parts, and a click can fall between the old and the new. */
  async delivered() {
    const end = Date.now() + PATIENCE;
    while (!(await this.ask("{ backlog { delivered } }")).backlog.delivered) {
      assert.ok(Date.now() < end, "waited in vain for the receipts");
      await setTimeout(15);
    }
  }

  setItems(id, items) {
    return this.ask(
      `mutation($id: ID!, $items: [ItemInput!]!) {
      itemsSet(storeId: $id, items: $items) { userErrors { message } } }`,
      { id, items },
    );
  }

  link(id, rows) {
    const links = rows.map((row) => ({ eslTypeId: "small", ...row }));
    return this.ask(
      `mutation($id: ID!, $links: [LinkInput!]!) {
      linksSet(storeId: $id, links: $links) { userErrors { message } } }`,
      { id, links },
    );
  }

  async price(id, item) {
    const read = "query($id: ID!, $item: ID!) { store(id: $id) { item(itemId: $item) { price } } }";
    return (await this.ask(read, { id, item })).store.item?.price;
  }

  async itemOn(id, barcode) {
    const read = `query($id: ID!, $barcode: String!) {
      store(id: $id) { esl(barcode: $barcode) { link { items { itemId } } } } }`;
    return (await this.ask(read, { id, barcode })).store.esl?.link?.items[0].itemId;
  }

  /** Runs `steps` on the page at `place`. `expected` matches the console errors that they provoke. */
  async visit(place, steps, { key = KEY, expected = /^$/, ...device } = {}) {
    const context = await this.browser.newContext(device);
    context.setDefaultTimeout(PATIENCE);
    const page = await context.newPage();
    const complaints = [];
    // Chromium reports each violation of the Content-Security-Policy in the console.
    page.on("console", (message) => {
      const isOutdatedImage = message.text().includes("404") && message.location().url.includes("/images/");
      if (message.type() === "error" && !isOutdatedImage && !expected.test(message.text()))
        complaints.push(message.text());
    });
    page.on("pageerror", (error) => complaints.push(error.stack));
    try {
      if (key) await page.addInitScript((held) => sessionStorage.setItem("shelfgraph.key", held), key);
      await page.goto(`${this.url}/#${place}`);
      await steps(page);
    } finally {
      await context.close();
      assert.deepEqual(complaints, []);
    }
  }
}

export const sees = (scope, text) => scope.getByText(text).first().waitFor();
export const press = (scope, name) => scope.getByRole("button", { name, exact: true }).click();
export const box = (scope, name) => scope.getByLabel(name, { exact: true });
export const figure = (scope, name, value) =>
  scope.locator(`.figures div:has(dt:text-is("${name}")) dd:text-is("${value}")`).waitFor();

/** Does something, and waits until the image has other pixels. */
export async function redraws(image, act) {
  const before = await image.getAttribute("src");
  await act();
  await image.and(image.page().locator(`:not([src="${before}"])`)).waitFor();
}
