//! The columns of a price file, and their usual names.

use crate::header::{Role, Wanted};

pub const BRAND: Role = Role::Field("brand");
pub const QUANTITY: Role = Role::Field("quantity");
pub const UNIT: Role = Role::Field("unit");
pub const CURRENCY: Role = Role::Field("currency");
pub const OFFER_FROM: Role = Role::Field("from");
pub const OFFER_UNTIL: Role = Role::Field("until");
pub const CODES: Role = Role::Field("codes");
pub const OFFERS: Role = Role::Field("offers");
pub const PROPERTIES: Role = Role::Field("properties");

pub const EXPORTED: [&str; 12] = [
    "itemId",
    "name",
    "price",
    "offerPrice",
    "priorPrice",
    "unitPrice",
    "gtin",
    "codes",
    "quantity",
    "unit",
    "offers",
    "properties",
];

/// The usual names of the price column include only names that are certain to mean the shelf price. So "unit price" and
/// "list price" are not among them.
pub const WANTED: &[Wanted] = &[
    Wanted {
        role: Role::Id,
        flag: "id",
        is_needed: true,
        usual: "id itemid sku itemnumber itemno itemcode articlenumber articleno articleid productid productcode
                productnumber artikelnummer artikelnr artnr varenummer varenr varunummer numero tuotenumero
                codearticle codigo codice sifra sifraproizvoda sifraartikla",
    },
    Wanted {
        role: Role::Price,
        flag: "price",
        is_needed: true,
        usual: "price regularprice retailprice sellingprice shelfprice preis verkaufspreis vk vkpreis prix prixttc
                prixdevente precio pvp prezzo prijs verkoopprijs pris hinta cena cijena mpc maloprodajnacijena
                maloprodcijena",
    },
    Wanted {
        role: Role::OfferPrice,
        flag: "offer-price",
        is_needed: false,
        usual: "offerprice promoprice promotionprice promotionalprice saleprice specialprice campaignprice
                aktionspreis angebotspreis prixpromo preciooferta actieprijs kampanjpris kampanjepris tilbudspris
                tarjoushinta akcijskacijena mpczavrijemeposebnogoblikaprodaje mpcposeboblikprod",
    },
    Wanted::optional(
        Role::Name,
        "name itemname productname articlename artikelname bezeichnung artikelbezeichnung nom libelle designation
         nombre nome naam omschrijving navn varenavn namn varunamn nimi nazwa nazev naziv nazivproizvoda nazivartikla
         product title description",
    ),
    Wanted::optional(Role::Gtin, "gtin gtin13 ean ean13 eancode upc barcode barcodes barkod strekkode streckkod"),
    Wanted::optional(
        Role::PriorPrice,
        "priorprice lowestprice30days lowestpricein30days najnizacijenauposlj30dana najnizacijenauposljednjih30dana
         najnizacijenauposljednih30dana najnizampcu30dana",
    ),
    Wanted::optional(
        Role::UnitPrice,
        "unitprice priceperunit grundpreis jamforpris enhetspris literpris litrahinta cijenazajedinicumjere cijenapojm",
    ),
    Wanted::optional(
        OFFER_FROM,
        "promostart promostartdate promofrom promotionstart promotionstartdate offerstart offerfrom salestart
         campaignstart aktionsbeginn aktionsstart aktionvon",
    ),
    Wanted::optional(
        OFFER_UNTIL,
        "promoend promoenddate promountil promoto promotionend promotionenddate offerend offeruntil saleend
         campaignend aktionsende aktionbis",
    ),
    Wanted::optional(BRAND, "brand marke marque marca merk marka markaproizvoda"),
    Wanted::optional(QUANTITY, "netcontent netquantity inhalt fullmenge netokolicina pullokoko quantity"),
    Wanted::optional(UNIT, "unit contentunit"),
    Wanted::optional(CURRENCY, "currency wahrung valuta devise moneda"),
    Wanted::optional(CODES, "codes"),
    Wanted::optional(OFFERS, "offers"),
    Wanted::optional(PROPERTIES, "properties"),
];

/// A column of amounts may hold what the shopper pays, if a word in its header starts with one of these words.
pub const PROMOTION_WORDS: &str = "promo offer special campaign reduced discountprice discountedprice newprice \
    currentprice aktion angebot sonderpreis kampan tilbud tarjous oferta akcij poseb aanbieding";

/// A header that contains one of these words names a price. If a word in the header also starts with a word from one of
/// the next two lists, the price is of that list's kind.
pub const PRICE_WORDS: &str = "price preis prix prezzo precio preco prijs pris cena cijena hinta";
pub const REDUCED_WORDS: &str = "sale deal discount clearance rabat scont solde reduit rebaj extra akcn actie";
pub const GROSS_OR_NEW_WORDS: &str = "incl inkl incvat withvat withtax gross brut ttc lordo ivato coniva \
    new neu nouveau nuovo nuevo nieuw ny nov nowa uusi";

/// A column of dates may say when a price is valid, if a word in its header starts with one of these words.
pub const PERIOD_WORDS: &str = "valid effective start begin end from until todate dateto period sale deal gultig \
    gueltig giltig gyldig geldig valable debut vrijedi voimassa platn";

pub const TOTAL_WORDS: &str = "total totals grandtotal subtotal sum summe gesamt summa totalt totaal totale ukupno \
    yhteensa";
