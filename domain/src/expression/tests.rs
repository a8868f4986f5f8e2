use proptest::prelude::*;
use serde_json::json;

use super::*;
use crate::facts::{Facts, ItemFacts};
use crate::id::ItemId;
use crate::item::Item;
use crate::money::Decimal;
use crate::pricer;
use crate::store::Store;
use crate::time::Moment;

fn with_item<T>(price: &str, ask: impl FnOnce(&Scope) -> T) -> T {
    let properties = json!({ "stock": 4, "deposit": 0.15, "grade": "A", "origin": { "country": "HR" } });
    let item = json!({ "fields": { "name": "Tea", "price": price, "properties": properties } });
    let item: Item = serde_json::from_value(item).unwrap();
    let (id, store, device) = (ItemId::known("tea"), Store::in_berlin(), pricer::built_in_types().next().unwrap());
    let items = vec![ItemFacts { id: &id, facings: 2, view: Some(item.view(Moment(0), &store)) }];
    let (hints, params) = (&Default::default(), &Default::default());
    let facts = Facts {
        items,
        hints,
        params,
        unseen_days: None,
        location: None,
        department: None,
        asset: None,
        device: &device,
        store: &store.settings,
    };
    ask(&Scope::new(&facts))
}

fn holds(source: &str) -> Outcome<bool> {
    with_item("2.49", |scope| Expression::compile(source)?.holds(scope))
}

fn amount(source: &str) -> Result<String, AmountError> {
    with_item("2.49", |scope| Amount::compile(source).unwrap().work_out(scope).map(|amount| amount.to_string()))
}

#[test]
fn every_variable_can_be_read() {
    for source in [
        "item.price == 2.49 && item.price < 5 && item.stock * 2 == 8",
        "item.origin.country == 'HR' && item['grade'] == item.properties.grade",
        "size(items) == 1 && items.all(each, each.name.upperAscii() == 'TEA')",
        "link.facings == 2 && device.width == 152 && 'BLACK' in device.colors",
        "store.currency == 'EUR' && item.name.matches('^T') && type(item.stock) == int",
    ] {
        assert_eq!(holds(source), Ok(true), "{source}");
    }
}

#[test]
fn naming_a_missing_property_is_false_even_where_cel_would_hide_it() {
    for source in
        ["item.promo", "!item.promo", "true || item.promo", "items[3].price > 0.0 || true", "link.location != 'x'"]
    {
        assert_eq!(holds(source), Ok(false), "{source}");
    }
}

#[test]
fn a_property_that_is_tested_may_be_missing() {
    for source in [
        "!has(item.promo) || item.promo",
        "!has(item.size.name) || item.size.name == 'L'",
        "!('promo' in item) || item.promo",
    ] {
        assert_eq!(holds(source), Ok(true), "{source}");
    }
}

#[test]
fn a_failure_says_what_to_do() {
    let cause = |source| holds(source).unwrap_err().to_string();
    assert!(cause("item.price * 2 > 1.0").contains("write 2.0"));
    assert!(cause("item.name").contains("not true or false"));
    assert!(cause("itme.price > 1").contains("no variable itme"));
    assert!(cause("item.name.shout()").contains("no function shout()"));
    assert!(cause("item.price <").contains("does not parse"));
}

#[test]
fn a_runaway_rule_is_stopped() {
    let ten = "[0,1,2,3,4,5,6,7,8,9]";
    let source = format!("{}true{}", format!("{ten}.all(n, ").repeat(8), ")".repeat(8));
    assert!(holds(&source).unwrap_err().to_string().contains("budget"));
}

#[test]
fn amounts_are_exact_or_refused() {
    assert_eq!(amount("sum(item.price, item.deposit)").as_deref(), Ok("2.64"));
    assert_eq!(amount("times(item.price, 0.9)").as_deref(), Ok("2.241"));
    assert_eq!(amount("item.stock > 9 ? 1 : item.price").as_deref(), Ok("2.49"));
    assert_eq!(amount("items[1].price"), Err(AmountError::Missing));
    assert!(matches!(amount("item.grade"), Err(AmountError::Invalid(_))));
    assert!(matches!(amount("times('0.123456789012345678', '0.123456789012345678')"), Err(AmountError::Invalid(_))));
    assert!(Amount::compile("item.price * 0.9").is_err());
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn a_price_equals_its_own_literal(mantissa in 1..10_i64.pow(12), scale in 1..5_u32) {
        let price = Decimal::new(mantissa, scale).to_string();
        let rule = Expression::compile(&format!("item.price == {price}")).unwrap();
        prop_assert_eq!(with_item(&price, |scope| rule.holds(scope)), Ok(true));
    }

    #[test]
    fn no_rule_panics(source in r"(item|items|has|size|\.price|\.promo|\.all|x|[()\[\],.!?:<+*/-]|&&|1|2\.0|'a'| in ){1,12}") {
        prop_assert!(std::panic::catch_unwind(|| holds(&source)).is_ok());
    }
}
