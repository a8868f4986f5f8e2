// Writes the schema's types as the namespace `Api`, so that tsc knows what an answer holds.

import { writeFileSync } from "node:fs";
import { isEnumType, isInputObjectType, isListType, isNonNullType, isScalarType } from "graphql";
import { schema } from "./schema.js";

const SCALARS = { Int: "number", Float: "number", Boolean: "boolean", JSON: "any", Upload: "File" };

function present(type) {
  if (isListType(type)) return `Array<${nullable(type.ofType)}>`;
  return isScalarType(type) ? (SCALARS[type.name] ?? "string") : type.name;
}

const nullable = (type) => (isNonNullType(type) ? present(type.ofType) : `${present(type)} | null`);

function declaration(type) {
  if (isEnumType(type))
    return `type ${type.name} = ${type
      .getValues()
      .map(({ name }) => `"${name}"`)
      .join(" | ")};`;
  const optional = (field) => isInputObjectType(type) && (!isNonNullType(field.type) || field.astNode.defaultValue);
  const fields = Object.values(type.getFields()).map(
    (field) => `${field.name}${optional(field) ? "?" : ""}: ${nullable(field.type)};`,
  );
  return `interface ${type.name} { ${fields.join(" ")} }`;
}

const types = Object.values(schema.getTypeMap()).filter((type) => type.astNode && !isScalarType(type));
const text = `declare namespace Api {\n${types.map(declaration).join("\n")}\n}\n`;
writeFileSync(new URL("../schema.d.ts", import.meta.url), text);
