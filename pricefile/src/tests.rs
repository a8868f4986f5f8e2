use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;

fn summary(bytes: &[u8], mark: Option<DecimalMark>) -> (Vec<String>, Vec<String>) {
    let file = read(bytes, &ColumnNames::default(), mark).unwrap();
    let items = file.items.iter().map(|item| format!("{} {} {}", item.id, item.name, item.price));
    (items.collect(), file.refused.iter().map(ToString::to_string).collect())
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let utf16: Vec<u8> = "\u{feff}id\tname\tprice\n007\tŽuti čaj\t1299.50\n8\tSol\t0.69"
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let files: [&[u8]; 4] = [
        "id,name,price\n007,Žuti čaj,1299.50\n8,Sol,0.69\n".as_bytes(),
        "\u{feff}Price list;;\r\n\r\nITEM ID;Name;Price\r\n007; Žuti čaj ;1.299,50 €\r\n;;\r\n8;Sol;,69\r\n".as_bytes(),
        "Price|Name|ŠIFRA\r$ 1,299.50|Žuti čaj|007\r$.69|Sol|8\r0.69|Sol|8".as_bytes(),
        &utf16,
    ];
    for file in files {
        assert_eq!(summary(file, None), (vec!["007 Žuti čaj 1299.50".into(), "8 Sol 0.69".into()], vec![]));
    }
}

#[test]
fn a_price_that_reads_two_ways_is_settled_by_its_column_or_the_locale_or_refused() {
    let alone = b"id;name;price\n1;Sofa;1.299";
    assert_eq!(
        summary(alone, None).1,
        [r#"row 2: the price "1.299" could be 1.299 or 1299; pass --locale, and write the whole column its way"#]
    );
    assert_eq!(summary(alone, DecimalMark::of_locale("de-DE")).0, ["1 Sofa 1299"]);
    assert_eq!(summary(b"id;name;price\n1;Diesel;1.299\n2;Oil;7.50", None).0, ["1 Diesel 1.299", "2 Oil 7.50"]);
}

#[test]
fn a_bad_row_is_named_and_the_others_are_read() {
    let (items, refused) =
        summary(b"id,name,price\n1,Tea,2,49\n\n2,Salt,free\n3,Jam,2.00\n3,Jam,2.10\n7.31E+12,Oil,5\n4,Rice,1.00", None);
    assert_eq!(items, ["4 Rice 1.00"]);
    let causes = [
        "row 2: it has more cells",
        "row 4: the price \"free\"",
        "row 6: the item 3 costs 2.10",
        "row 7: a spreadsheet",
    ];
    assert!(
        refused.len() == 4 && refused.iter().zip(causes).all(|(refusal, cause)| refusal.starts_with(cause)),
        "{refused:?}"
    );
}

#[test]
fn a_price_that_may_be_another_cells_or_another_currencys_is_refused() {
    for (file, cause) in [
        ("id;name;quantity;price;stock\n1;Milk;1,29;40", "fewer cells"),
        ("id,name,price\n1,\"Pizza 12 inch,5.99\n2,TV 55\",499.00", "a quote is not closed"),
        ("id;name;price\n1;Tea;2 €\n2;Jam;$5.00", "is not in €"),
        ("id;name;price\n1;Tea;2.50\nTotal;;2.50", "may be a total"),
        ("id;name;price\n1;Nails;100 PCS", "is not an amount"),
        ("id;name;price\n1;Tea;2,50\n2;Diesel;1.799", "could be 1.799 or 1799"),
    ] {
        let (_, refused) = summary(file.as_bytes(), DecimalMark::of_locale("en-US"));
        assert!(refused.len() == 1 && refused[0].contains(cause), "{refused:?}");
    }
}

#[test]
fn the_optional_columns_are_read() {
    let file = read(
        b"id;name;price;Brand;Net content;EAN\n1;Tea;2,49;Leaf;0,25 kg;2000417010010",
        &ColumnNames::default(),
        None,
    );
    let Item { brand, content, gtin, .. } = file.unwrap().items.remove(0);
    assert_eq!(
        (brand.unwrap(), content.unwrap(), gtin.unwrap()),
        ("Leaf".into(), (Decimal::new(25, 2), "kg".into()), "2000417010010".into())
    );
}

#[test]
fn unknown_headers_are_listed_and_can_be_named() {
    let file = b"Nr;Name;Kost\n1;Tea;2,49";
    let refusal = read(file, &ColumnNames::default(), None).unwrap_err().to_string();
    assert_eq!(
        refusal,
        r#"name the id column with --id, and name the price column with --price; its columns are "Nr", "Name", "Kost""#
    );
    let names = ColumnNames { id: Some("nr".into()), name: None, price: Some("KOST".into()) };
    assert_eq!(read(file, &names, None).unwrap().items[0].price, Decimal::new(249, 2));
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_price_is_read_as_any_locale_writes_it(cents in 1..10_i64.pow(10), locale in "de-DE|en-US|fr-FR|de-CH|en-IN|sv-SE") {
        use shelfgraph_domain::money::{MoneyFormat, Spelling};
        let price = Decimal::new(cents, 2);
        let file = format!("id\tname\tprice\n1\tTea\t{}", MoneyFormat::new(&locale, "EUR").unwrap().write(price, Spelling::Local));
        let file = read(file.as_bytes(), &ColumnNames::default(), None).unwrap();
        prop_assert_eq!(file.items.first().map(|item| item.price), Some(price), "{:?}", file.refused);
    }

    #[test]
    fn every_row_is_read_or_refused(cells in prop::collection::vec("[0-9a-z.,€ -]{0,8}", 1..20)) {
        let rows: String = cells.iter().enumerate().map(|(id, cell)| format!("\n{id};Tea;{cell}")).collect();
        let (items, refused) = summary(format!("id;name;price{rows}").as_bytes(), None);
        prop_assert_eq!(items.len() + refused.len(), cells.len());
    }
}
