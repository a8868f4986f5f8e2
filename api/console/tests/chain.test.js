// Head office: designs, scenarios, campaigns, stores and keys.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { box, DESIGN, figure, KEY, PHONE, press, redraws, sees, Shop } from "./shop.js";

const shop = await Shop.open();
after(() => shop.close());
await shop.store("main");

const design = async (id) =>
  (await shop.ask("query($id: ID!) { design(id: $id) { version document } }", { id })).design;

test("a design is dragged, edited, tried, published and taken back", async () => {
  await shop.visit("/designs/plain", async (page) => {
    const preview = page.getByAltText("The preview");
    await preview.waitFor();
    const scale = (await preview.boundingBox()).width / 296;
    const drag = async (target, dx, dy) => {
      const { x, y, width, height } = await target.boundingBox();
      await page.mouse.move(x + width / 2, y + height / 2);
      await page.mouse.down();
      await page.mouse.move(x + width / 2 + dx * scale, y + height / 2 + dy * scale, { steps: 3 });
      await page.mouse.up();
    };
    await redraws(preview, () => drag(page.getByTitle("price item.price"), -20, -10));
    await drag(page.locator(".chosen .se"), 500, 4);
    await page.keyboard.press("ArrowDown");
    await box(page, "Size").fill("2");
    await sees(page, "is not from 4 to 1000");
    await box(page, "Size").fill("40");
    await box(page, "Color").selectOption("red");
    await press(page, "Save draft");
    await sees(page, "Draft saved");
    await page.reload();
    await press(page, "Review and publish");
    await figure(page, "New image", 3);
    await press(page, "Publish");
    await sees(page, "Version 2");
    const moved = { x: 80, y: 51, width: 216, height: 64, size: 40, color: "red" };
    assert.deepEqual((await design("plain")).document.pages[0].elements[1], {
      ...DESIGN.pages[0].elements[1],
      ...moved,
    });
    await press(page, "Go back to it");
    await press(page, "Publish");
    await sees(page, "Version 3");
    assert.deepEqual((await design("plain")).document, DESIGN);
  });
});

test("a template becomes a design, whose JSON can be edited and undone", async () => {
  const buffer = Buffer.from(`<svg xmlns="http://www.w3.org/2000/svg" width="296" height="128">
    <rect width="296" height="20" fill="red"/><text id="cost" x="20" y="100" font-size="50">9.99</text></svg>`);
  await shop.visit("/designs", async (page) => {
    await press(page, "New design");
    await box(page, "Id").fill("drawn");
    await page.locator("[type=file]").setInputFiles({ name: "label.svg", mimeType: "image/svg+xml", buffer });
    await box(page, "cost").fill("item.price");
    await press(page, "Open the editor");
    await page.getByTitle(/item.price/).waitFor();
    await press(page, "JSON");
    await box(page, "The design's JSON").fill("{");
    await press(page, "Review and publish");
    await sees(page, "Mend the JSON first");
    await box(page, "The design's JSON").fill(JSON.stringify(DESIGN));
    await page.getByTitle("text item.name").waitFor();
    await press(page, "Undo");
    await press(page, "Review and publish");
    await press(page, "Publish");
    await sees(page, "Version 1");
  });
  assert.deepEqual(
    (await design("drawn")).document.pages[0].elements.map(({ type }) => type),
    ["art", "price"],
  );
});

test("a picture is uploaded and deleted", async () => {
  await shop.visit("/library", async (page) => {
    const buffer = await page.screenshot({ clip: { x: 0, y: 0, width: 40, height: 30 } });
    await page.locator("[accept*=png]").setInputFiles({ name: "logo.png", mimeType: "image/png", buffer });
    await press(page, "Upload");
    await sees(page, "40 × 30");
    await press(page, "Delete");
    await press(page.getByRole("dialog"), "Delete");
    await sees(page, "None yet.");
  });
});

test("a scenario's mistake is shown at its rule, and the mended tree is counted and published", async () => {
  await shop.visit("/scenarios", async (page) => {
    await press(page, "Add under it");
    const rule = page.getByRole("group", { name: "scenario-1" });
    await box(rule, "Condition").fill("item.price >");
    await rule.locator("[aria-invalid]").waitFor();
    await box(rule, "Condition").fill("item.price > 2.0");
    await box(rule, "Add a design").focus();
    await box(rule, "Add a design").selectOption("summer");
    await press(page, "Review and publish");
    await figure(page, "Another design", 2);
    await press(page, "Publish");
    await sees(page, "Version 2");
  });
  const { store } = await shop.ask(`{ store(id: "main") { esl(barcode: "main-tea") { why { design { id } } } } }`);
  assert.equal(store.esl.why.design.id, "summer");
});

test("a campaign is tried, started, shows its failure, and is rolled back", async () => {
  await shop.visit("/campaigns/new", async (page) => {
    await box(page, "Change").selectOption("PRICE");
    await box(page, "Items").fill("milk 0,99\ntea 249.00\nabsent 1");
    await press(page, "Try it");
    await figure(page, "Failed", 1);
    assert.equal(await shop.price("main", "milk"), "1.15");
    await press(page, "Start the campaign");
    await sees(page.locator(".heading"), "Completed");
    await sees(page, "Price suspect");
    assert.deepEqual([await shop.price("main", "milk"), await shop.price("main", "tea")], ["0.99", "2.49"]);
    await press(page, "Roll back");
    await press(page.getByRole("dialog"), "Roll back");
    await sees(page.locator(".heading", { hasText: "Rollback" }), "Completed");
    assert.equal(await shop.price("main", "milk"), "1.15");
  });
});

test("an offer starts on the store's clock, and one without a start begins now and wins over it", async () => {
  for (const [name, from, price] of [
    ["week-1", "2020-01-01T08:00", "7.49"],
    ["week-2", "", "6.99"],
  ]) {
    await shop.visit("/campaigns/new", async (page) => {
      await box(page, "The offer's name").fill(name);
      await box(page, "From").fill(from);
      await box(page, "Items").fill(`odd ${price}`);
      await press(page, "Try it");
      await press(page, "Start the campaign");
      await sees(page.locator(".heading"), "Completed");
    });
    assert.equal(await shop.price("main", "odd"), price);
  }
});

test("the demo's link signs in, and leaves no key in the address", async () => {
  await shop.visit(
    `key=${KEY}`,
    async (page) => {
      await page.locator(".tile").first().waitFor();
      assert.ok(!page.url().includes(KEY));
    },
    { key: null },
  );
});

test("a viewer's key signs in, is offered no change, and is signed out when it is revoked", () =>
  shop.visit("/keys", async (admin) => {
    await press(admin, "New key");
    await box(admin, "Name").fill("auditor");
    await press(admin, "Make the key");
    const secret = await box(admin, "Key").inputValue();
    await press(admin, "Close");
    await shop.visit(
      "/stores/main/esls/main-milk",
      async (page) => {
        await box(page, "Key").fill(secret);
        await page.keyboard.press("Enter");
        await sees(page, "Why this design?");
        assert.deepEqual(await page.locator("main :is(button, input, .heading .button)").allTextContents(), []);
        assert.equal(await page.getByRole("link", { name: /^(Scan|Import|Keys)$/ }).count(), 0);
        await press(admin, "Revoke");
        await press(admin.getByRole("dialog"), "Revoke");
        await page.getByRole("heading", { name: "Sign in" }).waitFor();
      },
      { key: null, expected: /401/ },
    );
  }));

test("a new store says what to do next, and every page fits a phone", async () => {
  await shop.visit(
    "/stores",
    async (page) => {
      await press(page, "New store");
      for (const [name, value] of [
        ["Id", "bonn"],
        ["Locale", "de-DE"],
        ["Currency", "eur"],
      ])
        await box(page, name).fill(value);
      await press(page, "Save");
      await page.getByRole("link", { name: "bonn" }).click();
      await sees(page, "No ESLs yet");
      const places = [
        "",
        "stores",
        "stores/main",
        "stores/main/esls/main-odd",
        "stores/main/scan",
        "stores/main/import",
        "designs",
        "designs/plain",
        "library",
        "scenarios",
        "campaigns",
        "campaigns/new",
        "gateways",
        "keys",
      ];
      for (const place of places) {
        const before = await page.locator("main > *").first().elementHandle();
        await page.goto(`${shop.url}/#/${place}`);
        await before.waitForElementState("hidden");
        await page.getByRole("heading", { level: 1 }).waitFor();
        assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), place);
      }
    },
    PHONE,
  );
});

test("files are revalidated by their tags, and only the console's are served", async () => {
  const { headers } = await fetch(`${shop.url}/console/main.js`);
  assert.equal(headers.get("x-content-type-options"), "nosniff");
  assert.doesNotMatch(headers.get("content-security-policy"), /unsafe/);
  const again = (path) => fetch(`${shop.url}/console/${path}`, { headers: { "if-none-match": headers.get("etag") } });
  assert.equal((await again("main.js")).status, 304);
  assert.equal((await again("routes.js")).status, 200);
  assert.equal((await again("package.json")).status, 404);
});
