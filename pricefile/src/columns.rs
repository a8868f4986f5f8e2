//! Finds the columns in a header row.

use unicode_normalization::UnicodeNormalization;

const ID: &[&str] = &[
    "id",
    "itemid",
    "sku",
    "itemnumber",
    "itemno",
    "articlenumber",
    "productid",
    "artikelnummer",
    "sifra",
    "sifraproizvoda",
];
const NAME: &[&str] =
    &["name", "itemname", "productname", "product", "description", "bezeichnung", "naziv", "nazivproizvoda"];
const PRICE: &[&str] = &["price", "regularprice", "retailprice", "preis", "maloprodajnacijena"];
const GTIN: &[&str] = &["gtin", "ean", "upc", "barcode", "barkod"];
const BRAND: &[&str] = &["brand", "marke", "marka", "markaproizvoda"];
const QUANTITY: &[&str] = &["quantity", "netcontent"];

/// The headers that the user has named. The others are looked for under their usual names.
#[derive(Clone, Debug, Default)]
pub struct ColumnNames {
    pub id: Option<String>,
    pub name: Option<String>,
    pub price: Option<String>,
}

#[derive(Clone, Copy, Debug)]
pub struct Columns {
    pub id: usize,
    pub name: usize,
    pub price: usize,
    pub gtin: Option<usize>,
    pub brand: Option<usize>,
    pub quantity: Option<usize>,
}

impl Columns {
    /// Otherwise says what is wanted of the user for each column that is in doubt.
    pub fn find(header: &[&str], names: &ColumnNames) -> Result<Self, Vec<String>> {
        let header: Vec<String> = header.iter().map(|cell| folded(cell)).collect();
        let matching =
            |is_it: &dyn Fn(&str) -> bool| Vec::from_iter((0..header.len()).filter(|&at| is_it(&header[at])));
        let optional = |usual: &[&str]| matching(&|cell| usual.contains(&cell)).first().copied();
        let needed = |flag: &str, named: &Option<String>, usual: &[&str]| {
            let wanted = named.as_deref().map(folded);
            match (
                matching(&|cell| wanted.as_ref().map_or(usual.contains(&cell), |wanted| cell == wanted)).as_slice(),
                named,
            ) {
                ([only], _) => Ok(*only),
                ([], Some(named)) => Err(format!("no column is called {named:?}")),
                (_, Some(named)) => Err(format!("several columns are called {named:?}")),
                (_, None) => Err(format!("name the {flag} column with --{flag}")),
            }
        };
        match [needed("id", &names.id, ID), needed("name", &names.name, NAME), needed("price", &names.price, PRICE)] {
            [Ok(id), Ok(name), Ok(price)] => {
                Ok(Self { id, name, price, gtin: optional(GTIN), brand: optional(BRAND), quantity: optional(QUANTITY) })
            }
            some_in_doubt => Err(some_in_doubt.into_iter().filter_map(Result::err).collect()),
        }
    }
}

/// Without case, accents, spaces or punctuation.
fn folded(header: &str) -> String {
    header.nfkd().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
