//! Packed records have no field names, so these tests compare their stored bytes with the same records in JSON.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::de::DeserializeOwned;
use shelfgraph_domain::delivery::Delivery;
use shelfgraph_domain::labels::Label;

fn assert_stored_as<T: DeserializeOwned + PartialEq + std::fmt::Debug>(json: &str, base64: &str) {
    let stored: T = rmp_serde::from_slice(&STANDARD.decode(base64).unwrap()).unwrap();
    assert_eq!(stored, serde_json::from_str(json).unwrap());
}

#[test]
fn a_stored_label_is_read_as_it_was_written() {
    let json = r#"{
        "design": ["plain", 1], "scenario": "default", "model": ["m", 2], "prices": 3, "next_change": 4,
        "pages": [{ "revision": 5, "beneath": null, "image": { "source": "Studio", "width": 296, "height": 128,
            "rotation": 1, "hash": 6, "fingerprint": 7, "problems": [] } }],
        "problems": [{ "code": "PRICE_MISSING", "message": "no price" }],
        "requests": [{ "track": "Ecc", "revision": 8, "since": 9 }],
        "unlinks": [{ "rule": { "id": "r", "condition": "true", "grace_seconds": 10 }, "item": "milk", "at": 11 }],
        "linked_at": 12, "delivery_digest": 13
    }"#;
    let stored = "m5KlcGxhaW4Bp2RlZmF1bHSSoW0CkZMFl6ZTdHVkaW/NASjMgAHEEAAAAAAAAAAAAAAAAAAAAAbEEAAAAAAAAAAAAAAAAAAAAAeQ\
        wJGSrVBSSUNFX01JU1NJTkeobm8gcHJpY2UDBJGTo0VjY8QQAAAAAAAAAAAAAAAAAAAACAmRk5OhcqR0cnVlCqRtaWxrCwwN";
    assert_stored_as::<Label>(json, stored);
}

#[test]
fn a_stored_delivery_is_read_as_it_was_written() {
    let json = r#"{
        "sequence": 1, "acknowledged_at": 2, "simulated": true, "retiring": false,
        "held": { "priority": "Urgent", "since": 3 },
        "pages": [{
            "wanted": { "image": 4, "rotation": 1 }, "send_order": { "priority": "ChangedPrice", "since": 5 },
            "glass": { "Sent": { "sequence": 6, "frame": { "image": null, "rotation": 0 }, "lease": 7 } },
            "failure": { "count": 8, "retry_at": 9, "detail": "asleep" }, "long_unanswered": [10, 11],
            "news": { "changed_at": 12, "image": ["Ecc", 13], "design": ["m", 14], "prices": [["milk", "1.29"]] },
            "outdated": { "changed_at": 15, "prices": [] },
            "showing": { "since": 16, "content": null, "simulated": true },
            "last_confirmed_prices": [["tea", null]], "repriced_at": 17
        }]
    }"#;
    let stored = "lgGRmpLEEAAAAAAAAAAAAAAAAAAAAAQBgaRTZW50kwaSwAAHkqxDaGFuZ2VkUHJpY2UFkwgJpmFzbGVlcJIKC5QMkqNFY2PEEAAA\
        AAAAAAAAAAAAAAAAAA2SoW0OkZKkbWlsa6QxLjI5lA/AwJCTEMDDkZKjdGVhwBECw5KmVXJnZW50A8I=";
    assert_stored_as::<Delivery>(json, stored);
}
