//! The options that say how a file is to be read.

use anyhow::{Result, ensure};
use shelfgraph_pricefile::{LinkFile, Options, Role};

/// How a file is to be read.
#[derive(clap::Args)]
#[command(next_help_heading = "Columns, where their headers do not tell")]
pub struct FileOptions {
    /// The item's id
    #[arg(long, env = "SHELFGRAPH_ID", value_name = "HEADER", requires = "file")]
    id: Option<String>,
    /// The item's name
    #[arg(long, env = "SHELFGRAPH_NAME", value_name = "HEADER", requires = "file")]
    name: Option<String>,
    /// The regular price
    #[arg(long, env = "SHELFGRAPH_PRICE", value_name = "HEADER", requires = "file")]
    price: Option<String>,
    /// The promotion price, which becomes the offer `import`
    #[arg(long, env = "SHELFGRAPH_OFFER_PRICE", value_name = "HEADER", requires = "file")]
    offer_price: Option<String>,
    /// The item's barcode
    #[arg(long, env = "SHELFGRAPH_GTIN", value_name = "HEADER", requires = "file")]
    gtin: Option<String>,
    /// A column to pass over. May be given again
    #[arg(long, env = "SHELFGRAPH_IGNORE", value_name = "HEADER", requires = "file")]
    ignore: Vec<String>,
    /// The sheet of a workbook, if several have such a table
    #[arg(long, env = "SHELFGRAPH_SHEET", value_name = "NAME", requires = "file")]
    sheet: Option<String>,
}

impl FileOptions {
    pub fn for_prices(self, locale: Option<String>, currency: Option<String>) -> Options {
        let Self { id, name, price, offer_price, gtin, ignore, sheet } = self;
        let roles = [Role::Id, Role::Name, Role::Price, Role::OfferPrice, Role::Gtin];
        Options { named: named(roles, [id, name, price, offer_price, gtin]), ignored: ignore, sheet, locale, currency }
    }

    pub fn for_links(self, esl: Option<String>) -> Result<Options> {
        let is_for_prices = self.name.or(self.price).or(self.offer_price).is_some();
        ensure!(!is_for_prices, "--name, --price and --offer-price are for prices, and not for --links");
        let named = named([Role::Id, LinkFile::ITEM, Role::Gtin], [esl, self.id, self.gtin]);
        Ok(Options { named, ignored: self.ignore, sheet: self.sheet, ..Options::default() })
    }
}

fn named<const N: usize>(roles: [Role; N], headers: [Option<String>; N]) -> Vec<(Role, String)> {
    roles.into_iter().zip(headers).filter_map(|(role, header)| Some((role, header?))).collect()
}
