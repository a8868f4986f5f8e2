// Making and revoking keys.

import { ERRORS, gql, mutate, query } from "../core/api.js";
import { revisit } from "../core/place.js";
import { stores } from "../core/session.js";
import { moment, spoken } from "../core/words.js";
import { button, choices, field, input, select } from "../parts/controls.js";
import { askFirst, dialog } from "../parts/dialog.js";
import { badge, card, heading, muted, pagedTable } from "../parts/layout.js";

const KEYS = gql`query($after: String) { viewer { keyId } apiKeys(after: $after) {
  nodes { id name role storeIds createdAt expiresAt revokedAt } pageInfo { hasNextPage endCursor } } }`;
const CREATE = gql`mutation($input: ApiKeyInput!) {
  apiKeyCreate(input: $input) { secret userErrors { ...Errors } } } ${ERRORS}`;
const REVOKE = gql`mutation($id: ID!) { apiKeyRevoke(id: $id) { userErrors { ...Errors } } } ${ERRORS}`;
const ROLES = [
  ["VIEWER", "Viewer: reads"],
  ["LINKER", "Linker: also links ESLs"],
  ["EDITOR", "Editor: also changes prices"],
  ["ADMIN", "Admin: anything"],
  ["GATEWAY", "Gateway: sends labels, and cannot read"],
];

function create() {
  const [name, role, expiry] = [input({ required: true }), select(ROLES), input({ type: "datetime-local" })];
  const scope = choices(
    "Only these stores (none ticked is all)",
    stores.map((store) => [store.id, store.name]),
  );
  async function act() {
    const { apiKeyCreate } = await mutate(CREATE, {
      input: {
        name: name.value,
        role: role.value,
        storeIds: scope.chosen().length > 0 ? scope.chosen() : undefined,
        expiresAt: expiry.value ? new Date(expiry.value).toISOString() : undefined,
      },
    });
    const secret = input({ value: apiKeyCreate.secret ?? "", readOnly: true, onfocus: () => secret.select() });
    dialog(
      "Copy the key now",
      field("Key", secret, "It is not stored, and cannot be shown again."),
    ).element.addEventListener("close", revisit);
  }
  dialog(
    "New key",
    [
      field("Name", name, "It is recorded as the author of each change."),
      field("Role", role),
      scope,
      field("Expires", expiry, "Leave it empty for never."),
    ],
    { verb: "Make the key", act },
  );
}

/** @type {(key: Api.ApiKey) => HTMLElement} */
function status({ revokedAt, expiresAt }) {
  if (revokedAt) return badge("Revoked");
  return expiresAt && new Date(expiresAt) < new Date() ? badge("Expired", "warn") : badge("Active", "good");
}

/** @type {(key: Api.ApiKey) => HTMLElement} */
const revoke = ({ id, name }) =>
  askFirst("Revoke", `Revoke ${name}?`, "It stops working at once, for good.", () =>
    mutate(REVOKE, { id }).then(revisit),
  );

/** @type {import("../core/place.js").Page} */
export async function keysPage() {
  /** @type {string | null} */
  let own = null;
  const keys = await pagedTable(
    ["Name", "Role", "Stores", "Made", "Expires", "Status", ""],
    async (after) => {
      const { viewer, apiKeys } = await query(KEYS, { after });
      own = viewer.keyId;
      return apiKeys;
    },
    (key) => [
      key.name,
      spoken(key.role),
      key.storeIds?.join(", ") ?? "All",
      moment(key.createdAt),
      moment(key.expiresAt),
      status(key),
      key.id === own ? muted("Yours") : !key.revokedAt && revoke(key),
    ],
    muted("No keys yet. Make one for each person, handheld and gateway."),
  );
  const detail = "Give each person, handheld and gateway its own.";
  return [heading("Keys", detail, button("New key", create, "primary")), card("", keys)];
}
