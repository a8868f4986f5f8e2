// Prices as people type and read them. They are strings throughout, and never pass through a float.

/** @type {(typed: string) => string} */
export function parseAmount(typed) {
  const text = typed.trim();
  if (/^[1-9]\d{0,2}[.,]\d{3}$/.test(text)) {
    const [thousands, decimals] = [text.replace(/[.,]/, ""), text.replace(",", ".")];
    throw new Error(`“${text}” could be ${thousands} or ${decimals}. Type ${thousands}, or ${text}0 for the decimals.`);
  }
  const match =
    /^(\d+)$/.exec(text) ??
    /^(\d*)[.,](\d+)$/.exec(text) ??
    /^([1-9]\d{0,2}(?:\.\d{3})+),(\d+)$/.exec(text) ??
    /^([1-9]\d{0,2}(?:,\d{3})+)\.(\d+)$/.exec(text);
  if (!match) throw new Error(`“${text}” is not a price. Type one such as 1.99 or 1,99.`);
  const whole = match[1].replaceAll(/[.,]/g, "") || "0";
  // The fourth decimal that settles a doubt is not meant for the label.
  return match[2] ? `${whole}.${match[2].replace(/^(\d{3})0$/, "$1")}` : whole;
}

/** @type {(amount: string | null, store: {locale: string, currency: string}) => string} */
export function money(amount, { locale, currency }) {
  if (amount === null) return "no price";
  const format = new Intl.NumberFormat(locale, { style: "currency", currency, maximumFractionDigits: 20 });
  return format.format(/** @type {`${number}`} */ (amount));
}
