//! The OpenEPaperLink gateway, against a mock access point.

mod delivery;
mod discovery;
mod example;
mod floor;
mod mock;
mod restarts;
mod storm;

use self::mock::Mock;
use self::mock::types::{RED, RED_AND_YELLOW};

#[tokio::test]
#[ignore = "serves until it is stopped"]
async fn mock_access_point() {
    let mock = Mock::start([RED, RED_AND_YELLOW].into_iter().cycle().take(300)).await;
    let url = &mock.url;
    let first = mock.mac(0);
    println!("A mock access point is at {url}, with the tags {first} to {}", mock.mac(299));
    println!("GET {url}/mock/glass/{first} is a tag's glass, and POST {url}/mock/reboot/{first} reboots it");
    std::future::pending::<()>().await;
}
