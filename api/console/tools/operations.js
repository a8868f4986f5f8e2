// Validates each gql`…` of the console against the schema. tsc sees to it that nothing else is sent.

import { readdirSync, readFileSync } from "node:fs";
import { parse, validate } from "graphql";
import { schema } from "./schema.js";

const web = new URL("../web/", import.meta.url);
const files = readdirSync(web, { recursive: true }).filter((name) => name.endsWith(".js"));
const sources = files.map((name) => [name, readFileSync(new URL(name, web), "utf8")]);
const fragments = new Map(
  sources.flatMap(([, text]) =>
    [...text.matchAll(/const (\w+) = gql`(fragment [^`]*)`/g)].map(([, name, fragment]) => [name, fragment]),
  ),
);

let checked = 0;
for (const [name, text] of sources) {
  for (const [, operation] of text.matchAll(/gql`(?!fragment )([^`]*)`/g)) {
    checked += 1;
    const whole = operation.replaceAll(/\$\{(\w+)\}/g, (_, fragment) => fragments.get(fragment));
    for (const { message } of validate(schema, parse(whole))) {
      console.error(`${name}: ${message}`);
      process.exitCode = 1;
    }
  }
}
console.log(`${checked} operations checked against schema.graphql`);
