//! Price files that are uploaded. They are read and imported by the same code as with `shelfgraph import`.

use std::io;
use std::io::Cursor;
use std::sync::LazyLock;

use async_graphql::{Context, ID, InputObject, Object, SimpleObject};
use shelfgraph_compute::Shares;
use shelfgraph_domain::access::Action;
use shelfgraph_domain::id::ItemId;
use shelfgraph_domain::items::{ItemPatch, Occasion};
use shelfgraph_domain::limits;
use shelfgraph_domain::refusal::{At, Code, Refusal, within};
use shelfgraph_pricefile::{
    Destination, Doubt, Heading, Objection, Options, PriceFile, Remarks, Role, Rules, Summary, Unreadable, Verdict,
};
use shelfgraph_storage::{StoreScope, TenantKey};
use tokio::sync::Semaphore;

use super::item_changes::occasion;
use super::payloads::{UserError, attempt};
use super::scalars::DateTime;
use super::upload::Upload;
use crate::fault::{Fault, Result};
use crate::session::Session;

/// Reading a file takes a core and some 30 MiB, so others wait their turn.
static READERS: Semaphore = Semaphore::const_new(2);
/// A tenant reads one file at a time, so that it cannot take every turn.
static READERS_OF_TENANT: LazyLock<Shares<TenantKey>> = LazyLock::new(|| Shares::new(1));

const ROLES: [(Role, &str); 5] = [
    (Role::Id, "id"),
    (Role::Name, "name"),
    (Role::Price, "price"),
    (Role::OfferPrice, "offerPrice"),
    (Role::Gtin, "gtin"),
];

/// Says which column of a price file holds which field, by the columns' headers. In an input, the server looks for a
/// column that you leave out under its usual names.
#[derive(Default, SimpleObject, InputObject)]
#[graphql(input_name = "PriceColumnsInput")]
struct PriceColumns {
    /// The header of the column with the item's id.
    id: Option<String>,
    /// The header of the column with the item's name.
    name: Option<String>,
    /// The header of the column with the regular price.
    price: Option<String>,
    /// The header of the column with the promotion price. That price becomes an offer with the id `import`.
    offer_price: Option<String>,
    /// The header of the column with the number of the product's barcode.
    gtin: Option<String>,
    /// The headers of the columns to ignore. Every other column becomes a property of the item.
    #[graphql(default)]
    ignore: Vec<String>,
}

/// What the server found in a price file, and the result of the import.
#[derive(Default, SimpleObject)]
struct PriceFilePayload {
    /// The cells of the row that the server took as the header row.
    headers: Vec<String>,
    /// The first five rows under the header row.
    sample: Vec<Vec<String>>,
    /// Which column holds which field, as far as the server could tell.
    columns: PriceColumns,
    /// The counts of the import. Null if the file cannot be read, or if the meaning of a column is unclear.
    summary: Option<ImportSummary>,
    /// The caller's mistakes. Each unclear column has one, with a path under `columns`. The code is INVALID_FILE if the
    /// file cannot be read or exceeds `tolerance`.
    user_errors: Vec<UserError>,
}

/// What an import did, or would do.
#[derive(SimpleObject)]
struct ImportSummary {
    /// True if the changes were written. False for a dry run, and for a file that exceeds `tolerance`.
    applied: bool,
    /// The number of rows under the header. One item may have several rows.
    rows: usize,
    /// The number of items that the store did not have.
    new: usize,
    /// The number of existing items for which the file has a different value.
    changed: usize,
    /// The number of items that were already the same as in the file.
    unchanged: usize,
    /// The number of items that are removed because the file does not have them. Only `full` removes items.
    removed: usize,
    /// The number of rows that are not imported because of a mistake.
    refused: usize,
    /// The reasons for the first 1,000 refused rows.
    refusals: Vec<RowRemark>,
    /// The first 1,000 rows that are imported only in part, with the reasons.
    warnings: Vec<RowRemark>,
}

/// Something that is wrong with a row of a file.
#[derive(SimpleObject)]
struct RowRemark {
    /// The number of the row, as a text editor or a spreadsheet shows it.
    row: u64,
    /// Tells a person what is wrong with the row, and how to correct it.
    message: String,
}

#[derive(Default)]
pub struct PriceFileMutations;

#[Object]
impl PriceFileMutations {
    /// Imports items from a CSV, TSV or Excel file. The server checks the whole file before it writes anything.
    #[expect(clippy::too_many_arguments, reason = "they are the mutation's")]
    async fn price_file_import(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The store that gets the items.")] store_id: ID,
        #[graphql(desc = "The CSV, TSV or Excel file.")] file: Upload,
        #[graphql(desc = "Says which column holds which field, if the server cannot tell from the headers.")]
        columns: Option<PriceColumns>,
        #[graphql(desc = "The sheet to read, if several sheets of an Excel workbook have prices.")] sheet: Option<
            String,
        >,
        #[graphql(
            desc = "The locale of the file's numbers. It decides what a number such as 1.299 means, if the rest of \
                    its column does not."
        )]
        locale: Option<String>,
        #[graphql(
            default,
            desc = "Says that the file has all the store's items. The server then removes the items that are not in \
                    it."
        )]
        full: bool,
        #[graphql(
            default,
            desc = "Accepts a price of zero, or one that changes by a factor of 50 or more, as in `itemsSet`."
        )]
        force: bool,
        #[graphql(
            default = 20,
            desc = "The largest percentage of rows that may be refused, and of items that may be removed. Above it, \
                    nothing is imported."
        )]
        tolerance: i32,
        #[graphql(desc = "When the file's values were true in your system, as in `itemsSet`.")] as_of: Option<DateTime>,
        #[graphql(default, desc = "Checks the file and reports the result, but changes nothing.")] dry_run: bool,
    ) -> Result<PriceFilePayload> {
        let mut payload = PriceFilePayload::default();
        let import = async {
            let store = Session::of(ctx).store(Action::EditItems, &store_id).await?;
            let occasion = occasion(as_of, force, store.now())?;
            let tolerance = within(tolerance, 0..=100).at("tolerance")?;
            let rules = Rules { full, tolerance, is_dated: occasion.as_of.is_some(), force, check_only: dry_run };
            let PriceColumns { id, name, price, offer_price, gtin, ignore } = columns.unwrap_or_default();
            let named = ROLES.into_iter().zip([id, name, price, offer_price, gtin]);
            let named = named.filter_map(|((role, _), header)| Some((role, header?))).collect();
            let currency = Some(store.store.settings.currency.clone());
            let options = Options { named, ignored: ignore, sheet, locale, currency };
            payload.columns.ignore.clone_from(&options.ignored);
            if let Some(file) = payload.read(Session::of(ctx), file.bytes(ctx).at("file")?, options).await? {
                payload.sum_up(file.import(&Local { store, occasion }, rules, &|_, _, _| ()).await?);
            }
            Ok(())
        };
        let (_, refusals) = attempt(import).await?;
        payload.user_errors.extend(refusals);
        Ok(payload)
    }
}

impl PriceFilePayload {
    /// `None` if a column is in doubt.
    async fn read(
        &mut self,
        session: &Session,
        bytes: axum::body::Bytes,
        options: Options,
    ) -> Result<Option<PriceFile>> {
        let _own_turn = READERS_OF_TENANT.take(session.caller.tenant.key).await;
        let _turn = READERS.acquire().await;
        let read = move || PriceFile::read(Cursor::new(bytes), &options, &|_, _, _| ());
        match session.compute(read).await? {
            Ok(file) => {
                self.describe(file.heading());
                Ok(Some(file))
            }
            Err(Unreadable::Columns { doubts, heading }) => {
                self.describe(&heading);
                self.user_errors.extend(doubts.into_iter().map(|Doubt { role, message }| {
                    let field = ROLES.iter().find(|(each, _)| Some(*each) == role).map_or("ignore", |(_, field)| field);
                    UserError::from(Refusal::invalid(message).at(field).at("columns"))
                }));
                Ok(None)
            }
            Err(Unreadable::Io(error)) => Err(error.into()),
            Err(Unreadable::Locale(refusal)) => Err(refusal.into()),
            Err(cause) => {
                Err(Refusal::new(Code::InvalidFile, format!("cannot read the file: {cause}")).at("file").into())
            }
        }
    }

    fn describe(&mut self, heading: &Heading) {
        let [id, name, price, offer_price, gtin] = ROLES.map(|(role, _)| heading.header(role).map(Into::into));
        self.columns = PriceColumns { id, name, price, offer_price, gtin, ..std::mem::take(&mut self.columns) };
        self.headers = heading.headers.clone();
        self.sample = heading.sample.clone();
    }

    fn sum_up(&mut self, summary: Summary) {
        let Summary { applied, rows, new, changed, unchanged, removed, refused, refusals, warnings, stopped } = summary;
        let [refusals, warnings] = [refusals, warnings].map(|remarks: Remarks| {
            remarks.first.into_iter().map(|remark| RowRemark { row: remark.row, message: remark.message }).collect()
        });
        self.summary =
            Some(ImportSummary { applied, rows, new, changed, unchanged, removed, refused, refusals, warnings });
        self.user_errors.extend(stopped.map(|cause| Refusal::new(Code::InvalidFile, cause).at("file").into()));
    }
}

/// Only temporary files fail so: the upload itself is in memory.
impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        Self::internal(error)
    }
}

struct Local {
    store: StoreScope,
    occasion: Occasion,
}

impl Destination for Local {
    type Error = Fault;

    async fn tags(&self, after: &str) -> Result<Vec<(String, String)>> {
        Ok(self.store.items().tags(after, limits::MUTATION_ROWS.get()).await?)
    }

    async fn set(&self, items: Vec<ItemPatch>, dry_run: bool) -> Result<Verdict> {
        let Self { store, occasion } = self;
        let rows = items.into_iter().map(Ok).collect();
        let applied = if dry_run {
            store.items().try_set(rows, *occasion).await?
        } else {
            store.items().set(rows, *occasion).await?
        };
        let objection = |Refusal { code, message, path }| {
            Some(Objection { index: path.first()?.parse().ok()?, is_stale: code == Code::Stale, message })
        };
        Ok(Verdict {
            created: applied.accepted.values().filter(|(_, created)| *created).count(),
            changed: applied.changed,
            objections: applied.refusals.into_iter().filter_map(objection).collect(),
        })
    }

    async fn delete(&self, ids: Vec<String>) -> Result<usize> {
        Ok(self.store.items().delete(ids.into_iter().map(ItemId::parse).collect(), self.occasion.as_of).await?.changed)
    }
}
