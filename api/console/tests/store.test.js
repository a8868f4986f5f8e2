// A store's day: the wall, an ESL, scanning and importing.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { box, figure, MARKUP, PHONE, press, redraws, sees, Shop } from "./shop.js";

const shop = await Shop.open();
after(() => shop.close());

const tile = (page, barcode) => page.locator(".tile", { hasText: barcode });

test("a price that is typed on an ESL's page reaches its label, and a doubtful one does not", async () => {
  await shop.store("price");
  await shop.visit("/stores/price/esls/price-milk", async (page) => {
    const type = async (text) => {
      await box(page, "New regular price in EUR").fill(text);
      await page.keyboard.press("Enter");
    };
    await sees(page, "The ESL has confirmed this.");
    await redraws(page.getByAltText("The label on price-milk"), () => type("1,29"));
    await page.getByRole("cell", { name: "€1.29" }).waitFor();
    await type("1.299");
    await sees(page, "could be 1299 or 1.299");
    await type("129");
    await sees(page, "Is this price right?");
    assert.equal(await shop.price("price", "milk"), "1.29");
    await press(page, "Set €129.00 anyway");
    await page.getByRole("cell", { name: "€129.00" }).waitFor();
  });
});

test("an ESL is flashed, replaced, unlinked and linked again by undo", async () => {
  await shop.store("swap");
  await shop.visit("/stores/swap/esls/swap-tea", async (page) => {
    await press(page, "Flash");
    await sees(page, "asked to flash");
    await press(page, "Replace");
    await box(page, "New ESL").fill("swap-spare");
    await box(page, "Its type").fill("small");
    await page.keyboard.press("Enter");
    await sees(page, "· swap-spare");
    await press(page, "Unlink");
    await press(page.getByRole("dialog"), "Unlink");
    await page.getByRole("heading", { name: "Not linked" }).waitFor();
    // The blank label's events redraw the history, and may do so between a mouse's press and its release.
    await page.getByRole("button", { name: "Undo", exact: true }).dispatchEvent("click");
    await page.getByRole("heading", { name: "Green tea" }).waitFor();
  });
  assert.equal(await shop.itemOn("swap", "swap-spare"), "tea");
  assert.equal(await shop.itemOn("swap", "swap-tea"), undefined);
});

test("the wall holds few tiles, groups by shelf, and finds one among many", async () => {
  await shop.store("wall");
  await shop.ask(`mutation { assetsSet(storeId: "wall", assets: [{ assetId: "A", kind: "aisle" },
    { assetId: "A1", kind: "shelf", parentId: "A" }]) { userErrors { message } } }`);
  await shop.link(
    "wall",
    Array.from({ length: 1500 }, (_, position) => ({ barcode: `spare-${position}`, assetId: "A1", position })),
  );
  await shop.delivered();
  await shop.visit("/stores/wall", async (page) => {
    await page.getByRole("heading", { name: /aisle A › shelf A1\s*1,500 ESLs/ }).waitFor();
    assert.ok((await page.locator(".tile").count()) < 60);
    await page.keyboard.press("End");
    await tile(page, "wall-tea").waitFor();
    await box(page, "Search").fill("GREEN");
    await sees(page, "1 of 1,503 ESLs");
    await box(page, "Search").fill("");
    await box(page, "Show").selectOption("UNLINKED");
    await sees(page, "1,500 of 1,503 ESLs");
    await shop.link("wall", [{ barcode: "spare-0", items: [{ itemId: "tea" }] }]);
    await sees(page, "1,499 of 1,503 ESLs");
  });
});

test("the wall follows a price, says when it is stale, and resumes", async () => {
  await shop.store("live");
  await shop.visit(
    "/stores/live",
    async (page) => {
      const image = tile(page, "live-milk").locator("img");
      await sees(tile(page, "live-milk"), "OK");
      await redraws(image, () => shop.setItems("live", [{ itemId: "milk", price: "1.19" }]));
      await shop.stop();
      await sees(page, "may be out of date");
      await page.context().setOffline(true);
      await shop.serve();
      await shop.setItems("live", [{ itemId: "tea", name: "Jasmine tea" }]);
      await page.context().setOffline(false);
      await sees(tile(page, "live-tea"), "Jasmine tea");
      await page.getByText("may be out of date").waitFor({ state: "hidden" });
    },
    { expected: /WebSocket|net::ERR/ },
  );
});

test("a handheld links ESLs with no pointer, and without waiting for the server", async () => {
  await shop.store("scan");
  await shop.visit(
    "/stores/scan/scan",
    async (page) => {
      const scan = (...codes) => page.keyboard.type(codes.map((code) => `${code}\n`).join(""));
      const linked = (count) =>
        page
          .locator(".steps li", { hasNotText: "Failed" })
          .nth(count - 1)
          .waitFor();
      await sees(page, "Scan the ESL");
      await scan("N4081315787313278", "]E02000417010010", "scan-milk", "2000417010386");
      await linked(2);
      await page.getByAltText("The label on scan-milk").waitFor();
      assert.equal(await shop.itemOn("scan", "N4081315787313278"), "milk");
      assert.equal(await shop.itemOn("scan", "scan-milk"), "tea");

      await scan("scan-tea", "whole");
      await page.getByRole("option", { name: "Whole milk", selected: true }).waitFor();
      await page.keyboard.press("Enter");
      await linked(3);
      assert.equal(await shop.itemOn("scan", "scan-tea"), "milk");

      await scan("scan-odd", "4000000000006");
      await sees(page, "scan-odd was not linked");
      await scan("2000417010010");
      await sees(page, "Scan the ESL first");
      assert.equal(await shop.itemOn("scan", "scan-odd"), "odd");

      await scan("unheard-of", "tea");
      await box(page, "Type").selectOption("small");
      await scan("scan-odd", "2000417010010");
      await page.getByRole("button", { name: "Link", exact: true }).press("Enter");
      await linked(5);
      assert.equal(await shop.itemOn("scan", "scan-odd"), "milk");
      await sees(page.locator(".steps"), "scan-odd was not linked");
      assert.equal(await shop.itemOn("scan", "unheard-of"), "tea");
      assert.ok(await box(page, "ESL").evaluate((element) => element === document.activeElement));
    },
    PHONE,
  );
});

test("an import asks for a doubtful column, shows what it would do, and only then writes", async () => {
  await shop.store("file");
  const rows = [
    "milk;Whole milk;1,25",
    "tea;Green tea;2,49",
    "jam;Jam;3,10",
    "oil;Oil;5,99",
    "egg;Eggs;2,20",
    "fig;Figs;ask",
  ];
  await shop.visit("/stores/file/import", async (page) => {
    const buffer = Buffer.from(["id;name;Zahl", ...rows].join("\n"));
    await page.locator("[type=file]").setInputFiles({ name: "monday.csv", mimeType: "text/csv", buffer });
    await page.locator(".note.bad", { hasText: "price" }).waitFor();
    await box(page, "Price").selectOption("Zahl");
    await figure(page, "New", 3);
    await figure(page, "Refused", 1);
    assert.equal(await shop.price("file", "milk"), "1.15");
    await press(page, "Apply 4 changes");
    await sees(page, "Every label is up to date.");
  });
  assert.equal(await shop.price("file", "milk"), "1.25");
  assert.equal(await shop.price("file", "fig"), undefined);
});

test("a name in markup is shown as that text, and the browser would refuse it as markup", async () => {
  await shop.store("text");
  await shop.visit("/stores/text", async (page) => {
    await page.getByText(MARKUP).click();
    await page.getByRole("heading", { name: MARKUP }).click();
    await page.getByRole("link", { name: "Relink" }).click();
    await sees(page, `It shows ${MARKUP} now.`);
    await page.keyboard.type("onerror");
    await page.getByRole("option", { name: MARKUP }).waitFor();
    assert.equal(await page.locator("img[onerror]").count(), 0);
  });
  await shop.visit(
    "/",
    async (page) => {
      await assert.rejects(
        page.evaluate(() => (document.body.innerHTML = "<b>bold</b>")),
        /TrustedHTML/,
      );
    },
    { expected: /TrustedHTML/ },
  );
});
