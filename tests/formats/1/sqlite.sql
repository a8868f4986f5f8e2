PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE IF NOT EXISTS "seaql_migrations" ( "version" varchar NOT NULL PRIMARY KEY, "applied_at" integer NOT NULL );
INSERT INTO seaql_migrations VALUES('m0001_tables',1799407305);
CREATE TABLE deployment (
    one BIGINT PRIMARY KEY,
    name TEXT NOT NULL,
    secret TEXT NOT NULL,
    -- It is an old copy, so the glass may show what it does not know of.
    restored BOOLEAN NOT NULL DEFAULT FALSE,
    -- When that copy was made, if it is known.
    copied_at BIGINT,
    last_tenant BIGINT NOT NULL DEFAULT 0
);
INSERT INTO deployment VALUES(1,'-fTJVs0CpBML','a-8Yn9eXqnYbHcWCHShvfqCe04abHjfF93bKr7t-',0,NULL,2);
CREATE TABLE tenant (
    tenant BIGINT PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    library_version BIGINT NOT NULL DEFAULT 0,
    last_job BIGINT NOT NULL DEFAULT 0,
    last_store BIGINT NOT NULL DEFAULT 0,
    history_days BIGINT NOT NULL
);
INSERT INTO tenant VALUES(1,'default',0,0,0,90);
INSERT INTO tenant VALUES(2,'chain',1799407305278638,40,2,3660);
CREATE TABLE api_key (
    hash TEXT PRIMARY KEY,
    tenant BIGINT NOT NULL,
    id TEXT NOT NULL,
    record TEXT NOT NULL,
    revoked_at BIGINT,
    UNIQUE (tenant, id)
) WITHOUT ROWID;
INSERT INTO api_key VALUES('074861f17710962b6e5ed3e2498e470643e9cd2e595815b7ba341bf0f4fca192',2,'6648d293c3bd00rrb','{"id":"6648d293c3bd00rrb","grant":{"name":"admin","role":"Admin","stores":null,"operator":false},"created_at":1799407305243600,"expires_at":null}',NULL);
INSERT INTO api_key VALUES('32fa43451dc74b083f1450166513b9b11a064d56dd2f3a04459465eae14a309c',1,'6648d293b54f92I1i','{"id":"6648d293b54f92I1i","grant":{"name":"operator","role":"Admin","stores":null,"operator":true},"created_at":1799407305184505,"expires_at":null}',NULL);
INSERT INTO api_key VALUES('fc1b175e9372f811296150ff6f11b9e5fa33bdc4ecf06f1835058ea330ec0179',2,'6648d293ca1a4WiYI','{"id":"6648d293ca1a4WiYI","grant":{"name":"till","role":"Editor","stores":["s"],"operator":false},"created_at":1799407305269668,"expires_at":null}',NULL);
CREATE TABLE library_part (
    tenant BIGINT NOT NULL,
    kind TEXT NOT NULL,
    id TEXT NOT NULL,
    record TEXT NOT NULL,
    file BLOB,
    PRIMARY KEY (tenant, kind, id)
);
INSERT INTO library_part VALUES(2,'EslType','t','{"id":"t","panel":{"width":200,"height":96,"colors":["white","black","red"]},"display_rotation":0,"pages":1}',NULL);
INSERT INTO library_part VALUES(2,'Settings','','{"system":"Studio","merger_waits":true,"history_days":3660,"esl_quiet_seconds":21600,"gateway_quiet_seconds":600}',NULL);
INSERT INTO library_part VALUES(2,'Draft','next','{"id":"next","document":{"half":"done"},"esl_types":["t"],"author":"admin","saved_at":1799407305270662}',NULL);
CREATE TABLE bridge_use (
    tenant BIGINT NOT NULL,
    bridge TEXT NOT NULL,
    is_write BOOLEAN NOT NULL,
    used_at BIGINT NOT NULL,
    used_by TEXT NOT NULL,
    PRIMARY KEY (tenant, bridge, is_write)
) WITHOUT ROWID;
CREATE TABLE design (
    tenant BIGINT NOT NULL,
    id TEXT NOT NULL,
    version BIGINT NOT NULL,
    record TEXT,
    PRIMARY KEY (tenant, id, version)
);
INSERT INTO design VALUES(2,'plain',1,'{"id":"plain","version":1,"document":{"json":"{\"format\":1,\"height\":96,\"pages\":[{\"elements\":[{\"height\":30,\"size\":13,\"type\":\"text\",\"value\":\"item.name\",\"width\":196,\"x\":2,\"y\":2},{\"fill\":\"red\",\"height\":2,\"type\":\"rect\",\"width\":1,\"x\":0,\"y\":33},{\"height\":40,\"size\":36,\"type\":\"price\",\"value\":\"item.price\",\"width\":196,\"x\":2,\"y\":36},{\"height\":16,\"symbology\":\"ean13\",\"type\":\"barcode\",\"value\":\"item.gtin\",\"width\":120,\"x\":2,\"y\":78}]}],\"width\":200}","digest":319822826873106158823660996491922236789,"width":200,"height":96,"rotation":0,"fonts":[],"pictures":[],"shows_one_item":true},"esl_types":["t"],"author":"admin","published_at":1799407305263030}');
INSERT INTO design VALUES(2,'sale',1,'{"id":"sale","version":1,"document":{"json":"{\"format\":1,\"height\":96,\"pages\":[{\"elements\":[{\"height\":30,\"size\":13,\"type\":\"text\",\"value\":\"item.name\",\"width\":196,\"x\":2,\"y\":2},{\"fill\":\"red\",\"height\":2,\"type\":\"rect\",\"width\":10,\"x\":0,\"y\":33},{\"height\":40,\"size\":36,\"type\":\"price\",\"value\":\"item.price\",\"width\":196,\"x\":2,\"y\":36},{\"height\":16,\"symbology\":\"ean13\",\"type\":\"barcode\",\"value\":\"item.gtin\",\"width\":120,\"x\":2,\"y\":78}]}],\"width\":200}","digest":339743494561189399599071975756208890450,"width":200,"height":96,"rotation":0,"fonts":[],"pictures":[],"shows_one_item":true},"esl_types":["t"],"author":"admin","published_at":1799407305276891}');
CREATE TABLE pack (
    tenant BIGINT NOT NULL,
    version BIGINT NOT NULL,
    record TEXT NOT NULL,
    PRIMARY KEY (tenant, version)
);
INSERT INTO pack VALUES(2,1,'{"version":1,"scenarios":[{"id":"default","condition":null,"designs":["plain"],"priority":0,"period":{"from":null,"until":null},"children":[]}],"author":"admin","published_at":1799407305265603}');
INSERT INTO pack VALUES(2,2,'{"version":2,"scenarios":[{"id":"sale","condition":"has(item.badge)","designs":["sale"],"priority":1,"period":{"from":null,"until":null},"children":[]},{"id":"default","condition":null,"designs":["plain"],"priority":0,"period":{"from":null,"until":null},"children":[]}],"author":"admin","published_at":1799407305278621}');
CREATE TABLE store (
    store BIGINT PRIMARY KEY,
    tenant BIGINT NOT NULL,
    id TEXT NOT NULL,
    record TEXT NOT NULL,
    simulated BOOLEAN NOT NULL,
    clock BIGINT NOT NULL DEFAULT 0,
    esls BIGINT NOT NULL DEFAULT 0,
    -- When the simulator's radio has sent all that it has booked.
    air_free_at BIGINT NOT NULL DEFAULT 0,
    -- Its histories are whole from this time on, and its link changes after this stamp.
    pruned_until BIGINT NOT NULL,
    pruned_stamp BIGINT NOT NULL DEFAULT 0,
    UNIQUE (tenant, id)
) WITHOUT ROWID;
INSERT INTO store VALUES(33554433,2,'s','{"id":"s","name":"s","locale":"de-DE","currency":"EUR","time_zone":"Europe/Berlin","gateway":"Remote","groups":["north"],"rendering":{"system":null,"outside_renderers":[],"merger_waits":null,"merger_timeout_seconds":30},"radio":null}',0,19,3,0,1799407305252153,0);
INSERT INTO store VALUES(33554434,2,'south','{"id":"south","name":"south","locale":"de-DE","currency":"EUR","time_zone":"Europe/Berlin","gateway":"Simulator","groups":[],"rendering":{"system":null,"outside_renderers":[],"merger_waits":null,"merger_timeout_seconds":30},"radio":null}',1,2,0,0,1799407305373925,0);
CREATE TABLE item (
    store BIGINT NOT NULL,
    item_id TEXT NOT NULL,
    deleted BOOLEAN NOT NULL,
    last_price_change BIGINT,
    -- What its last change was marked with, or empty. An import reads these and not the records.
    tag TEXT NOT NULL,
    -- Its name, as searches compare it.
    search TEXT NOT NULL,
    record TEXT NOT NULL,
    PRIMARY KEY (store, item_id)
) WITHOUT ROWID;
INSERT INTO item VALUES(33554433,'milk',0,1799407305343567,'','whole milk','{"fields":{"name":"Whole milk","price":"1.49","gtin":"2000417010010"},"set_at":{"gtin":1799407305280764,"name":1799407305280764,"price":1799407305343567},"prices":{"first":1799407305280764,"since":1799407305343567,"price":"1.49","checked_at":1799407305343567,"lows":[["1.29",1799407305318557],["1.39",1799407305343567]]}}');
INSERT INTO item VALUES(33554433,'tea',0,1799407305285359,'','gruner tee','{"fields":{"name":"Grüner Tee","price":"2.49","codes":["T-1"],"quantity":"80","unit":"g","properties":{"deposit":"0.25","origin":{"country":"LK"}},"offers":[{"id":"now","price":"1.99","properties":{"badge":"Sale"},"until":"2090-01-01T00:00:00"},{"id":"later","price":"1.49","from":"2091-01-01T00:00:00Z"}]},"set_at":{"codes":1799407305285359,"deposit":1799407305285359,"name":1799407305285359,"offers":1799407305285359,"origin":1799407305285359,"price":1799407305285359,"quantity":1799407305285359,"unit":1799407305285359},"prices":{"first":1799407305285359,"since":1799407305285359,"price":"1.99","checked_at":1799407305285359,"lows":[]}}');
INSERT INTO item VALUES(33554434,'milk',0,1799407305375501,'','1','{"fields":{"name":"1","price":"1.00"},"set_at":{"name":1799407305379097,"price":1799407305375501},"prices":{"first":1799407305375501,"since":1799407305375501,"price":"1.00","checked_at":1799407305380780,"lows":[]}}');
CREATE TABLE item_code (
    store BIGINT NOT NULL,
    code TEXT NOT NULL,
    item_id TEXT NOT NULL,
    PRIMARY KEY (store, code, item_id)
) WITHOUT ROWID;
INSERT INTO item_code VALUES(33554433,'02000417010010','milk');
INSERT INTO item_code VALUES(33554433,'T-1','tea');
CREATE TABLE price_history (
    store BIGINT NOT NULL,
    since BIGINT NOT NULL,
    item_id TEXT NOT NULL,
    price TEXT,
    previous BIGINT,
    PRIMARY KEY (store, since, item_id)
) WITHOUT ROWID;
INSERT INTO price_history VALUES(33554433,1799407305280764,'milk','1.29',NULL);
INSERT INTO price_history VALUES(33554433,1799407305285359,'tea','1.99',NULL);
INSERT INTO price_history VALUES(33554433,1799407305318557,'milk','1.39',1799407305280764);
INSERT INTO price_history VALUES(33554433,1799407305343567,'milk','1.49',1799407305318557);
INSERT INTO price_history VALUES(33554434,1799407305375501,'milk','1.00',NULL);
CREATE TABLE esl (
    store BIGINT NOT NULL,
    esl BIGINT NOT NULL,
    tenant BIGINT NOT NULL,
    barcode TEXT NOT NULL,
    esl_type TEXT NOT NULL,
    record TEXT NOT NULL,
    link BIGINT,
    asset TEXT,
    position BIGINT NOT NULL,
    department TEXT,
    removed BOOLEAN NOT NULL,
    moved BOOLEAN NOT NULL,
    PRIMARY KEY (store, esl)
) WITHOUT ROWID;
INSERT INTO esl VALUES(33554433,1,2,'e1','t','{}',1,NULL,4294967295,NULL,0,0);
INSERT INTO esl VALUES(33554433,2,2,'e2','t','{"department":"tea","asset":"cold","position":2,"aliases":["second"]}',2,'cold',2,'tea',0,0);
INSERT INTO esl VALUES(33554433,3,2,'e3','t','{}',3,NULL,4294967295,NULL,0,0);
CREATE TABLE asset (
    store BIGINT NOT NULL,
    asset TEXT NOT NULL,
    parent TEXT,
    record TEXT NOT NULL,
    PRIMARY KEY (store, asset)
) WITHOUT ROWID;
INSERT INTO asset VALUES(33554433,'cold',NULL,'{"kind":"aisle","parent":null,"position":0,"properties":{"chilled":true}}');
CREATE TABLE link (
    store BIGINT NOT NULL,
    link BIGINT NOT NULL,
    esl BIGINT NOT NULL,
    forced_design TEXT,
    record TEXT NOT NULL,
    PRIMARY KEY (store, link)
) WITHOUT ROWID;
INSERT INTO link VALUES(33554433,1,1,NULL,'{"items":[{"item_id":"milk","facings":1}],"status":"Active","system":"Studio","author":"admin","created_at":1799407305282924}');
INSERT INTO link VALUES(33554433,2,2,NULL,'{"items":[{"item_id":"tea","facings":3}],"status":"Active","system":"Studio","parameters":{"slogan":"New"},"author":"admin","created_at":1799407305287128}');
INSERT INTO link VALUES(33554433,3,3,'plain','{"items":[{"item_id":"tea","facings":1}],"status":"Active","system":"Studio","forced_design":"plain","author":"admin","created_at":1799407305287128}');
CREATE TABLE link_item (
    store BIGINT NOT NULL,
    item_id TEXT NOT NULL,
    esl BIGINT NOT NULL,
    link BIGINT NOT NULL,
    PRIMARY KEY (store, item_id, esl)
) WITHOUT ROWID;
INSERT INTO link_item VALUES(33554433,'milk',1,1);
INSERT INTO link_item VALUES(33554433,'tea',2,2);
INSERT INTO link_item VALUES(33554433,'tea',3,3);
CREATE TABLE past_link_item (
    store BIGINT NOT NULL,
    item_id TEXT NOT NULL,
    esl BIGINT NOT NULL,
    PRIMARY KEY (store, item_id, esl)
) WITHOUT ROWID;
CREATE TABLE link_change (
    store BIGINT NOT NULL,
    stamp BIGINT NOT NULL,
    place BIGINT NOT NULL,
    link BIGINT NOT NULL,
    esl BIGINT NOT NULL,
    changed_at BIGINT NOT NULL,
    by_rule BOOLEAN NOT NULL,
    record TEXT NOT NULL,
    PRIMARY KEY (store, stamp, place)
) WITHOUT ROWID;
INSERT INTO link_change VALUES(33554433,5,1,1,1,1799407305282924,0,'{"at":1799407305282924,"cause":{"by":"admin","reason":"Request","provenance":{}},"before":{"esl_type":"t"},"after":{"esl_type":"t","link":[1,{"items":[{"item_id":"milk","facings":1}],"status":"Active","system":"Studio","author":"admin","created_at":1799407305282924}]}}');
INSERT INTO link_change VALUES(33554433,7,1,2,2,1799407305287128,0,'{"at":1799407305287128,"cause":{"by":"admin","reason":"Request","provenance":{}},"before":{"esl_type":"t"},"after":{"esl_type":"t","department":"tea","asset":"cold","position":2,"link":[2,{"items":[{"item_id":"tea","facings":3}],"status":"Active","system":"Studio","parameters":{"slogan":"New"},"author":"admin","created_at":1799407305287128}]}}');
INSERT INTO link_change VALUES(33554433,7,2,3,3,1799407305287128,0,'{"at":1799407305287128,"cause":{"by":"admin","reason":"Request","provenance":{}},"before":{"esl_type":"t"},"after":{"esl_type":"t","link":[3,{"items":[{"item_id":"tea","facings":1}],"status":"Active","system":"Studio","forced_design":"plain","author":"admin","created_at":1799407305287128}]}}');
CREATE TABLE esl_alias (
    store BIGINT NOT NULL,
    alias TEXT NOT NULL,
    barcode TEXT NOT NULL,
    PRIMARY KEY (store, alias)
) WITHOUT ROWID;
INSERT INTO esl_alias VALUES(33554433,'second','e2');
CREATE TABLE due (
    store BIGINT NOT NULL,
    esl BIGINT NOT NULL,
    generation BIGINT NOT NULL,
    lane BIGINT NOT NULL,
    since BIGINT NOT NULL,
    attempts BIGINT NOT NULL DEFAULT 0,
    PRIMARY KEY (store, esl)
) WITHOUT ROWID;
CREATE TABLE wide_change (
    tenant BIGINT NOT NULL,
    last_store BIGINT NOT NULL,
    esl_type TEXT NOT NULL,
    at_store BIGINT NOT NULL,
    at_esl BIGINT NOT NULL,
    since BIGINT NOT NULL,
    PRIMARY KEY (tenant, last_store, esl_type)
) WITHOUT ROWID;
CREATE TABLE esl_status (
    store BIGINT NOT NULL,
    esl BIGINT NOT NULL,
    -- The store's clock when a subscriber last had reason to hear of it.
    stamp BIGINT NOT NULL,
    pass BIGINT NOT NULL DEFAULT 0,
    label BLOB NOT NULL DEFAULT x'90',
    problems TEXT,
    design TEXT,
    refresh_at BIGINT,
    delivery BLOB NOT NULL DEFAULT x'90',
    state BIGINT NOT NULL DEFAULT 0,
    -- Its place in the line for airtime, while a page can be handed out.
    turn BIGINT,
    tick_at BIGINT,
    -- Only this gateway is given its frames, if gateways name themselves.
    gateway TEXT,
    PRIMARY KEY (store, esl)
) WITHOUT ROWID;
INSERT INTO esl_status VALUES(33554433,1,19,3,X'9b92a5706c61696e01a764656661756c74c091930397a653747564696fccc86000c410ce07ee9f784b1b438ff1bafddf0c2dfcc4103456a352776e568222c23f1b0c1eb3bd90c090cf925e9db530c02033c09090c0cedc52cc19',NULL,'plain',NULL,X'9602919a92c410ce07ee9f784b1b438ff1bafddf0c2dfc0081a553686f777392c410ddae8e6f1b2c45db34108736b6b643e20092a6557267656e74cf0006648d293dc24fc0c094cf0006648d293dc24f92a653747564696fc410ce07ee9f784b1b438ff1bafddf0c2dfc92a5706c61696e019192a46d696c6ba4312e3439c093cf0006648d293dbaf294cf0006648d293d609d92a653747564696fc410ddae8e6f1b2c45db34108736b6b643e292a5706c61696e019192a46d696c6ba4312e3339c2c0cf0006648d293dc24fcf0006648d293dbaf2c2c0c2',1,1799407305343567,NULL,NULL);
INSERT INTO esl_status VALUES(33554433,2,13,1,X'9b92a473616c6501a473616c65c091930197a653747564696fccc86000c4103a69106fbb96c8a8ecc48dae3f7e9e8ec410838b9f7a200ce4ef91bbd5a05b3ed31990c090cfe753b7e6d3799b78cf000d742c51fa9c009090c0cedc52cc19',NULL,'sale',3786908400000000,X'9601919a92c4103a69106fbb96c8a8ecc48dae3f7e9e8e0081a553686f777392c4103a69106fbb96c8a8ecc48dae3f7e9e8e00c0c0c0c0c093cf0006648d293d5a0294cf0006648d293ce5d892a653747564696fc4103a69106fbb96c8a8ecc48dae3f7e9e8e92a473616c65019192a3746561a4312e3939c2c0c0cf0006648d293d5a02c2c0c2',0,NULL,NULL,NULL);
INSERT INTO esl_status VALUES(33554433,3,13,1,X'9b92a5706c61696e01c0c091930197a653747564696fccc86000c4102965f3746185c57b7bc0b445b535c137c41068042099fe10970e5a7b418117e0400690c090cfe753b7e6d3799b78cf000d742c51fa9c009090c0cedc52cc19',NULL,'plain',3786908400000000,X'9601919a92c4102965f3746185c57b7bc0b445b535c1370081a553686f777392c4102965f3746185c57b7bc0b445b535c13700c0c0c0c0c093cf0006648d293d5a0294cf0006648d293ce5d892a653747564696fc4102965f3746185c57b7bc0b445b535c13792a5706c61696e019192a3746561a4312e3939c2c0c0cf0006648d293d5a02c2c0c2',0,NULL,NULL,NULL);
CREATE TABLE image (
    store BIGINT NOT NULL,
    esl BIGINT NOT NULL,
    slot BIGINT NOT NULL,
    png BLOB NOT NULL,
    PRIMARY KEY (store, esl, slot)
);
INSERT INTO image VALUES(33554433,1,0,X'89504e470d0a1a0a0000000d49484452000000c80000006002030000002579d58e00000009504c5445ffffff000000ff0000c0c99db0000002f2494441547801edc003a0245996c6f1ff77ee8dc8cca7724b63ae6ddbb66ddbb66ddbb66d698c9e964aaf9e323322eef976b76a7aa6873b6bd52ff8570bfed5827fb5002a50b9e2f86bf32f099e43e55f1655bc36cf32f12f0bfed5a2a1df7e7bbd3ddd5b73e2addfbec26bf32f08ea6beb27eacfe0dfa7fcc24f807e9b7f41608c27b676990c14fe25e1d72e00746f0d005bfc4b82671a7f9ccb0ef897047ffee7a0ca41e5b2c6bf240098de8af6e65ce6d7e65f10ecee4ef68f4ffe6976274fbbbffddbfc0b827fb5e05f2df8570bfed5827fb5e05f2df8570bfed5827fb5e05f2df8570bfed5827fb5e05f2df8570bfed5827fb5e05f2d3e9b7fade05f2d3e9b7fade05f2df8570bfed5827fb5e0cc3bf04ceff0daa077786d2ed33bbc36cf5f74afcd039de634979de634cf5ff02c02f4da08005e1bf1fc056779a60ac08ff1da00e2c77efbb579be62fc6d1ea08efc3400d59ce3f90b9ee5f86f73d97180e313e6f90b9ee5b580e3bb4c5cb60bbfcdf315fcab05f7d3c4151580dfe605099eafeeb5dfe11dde9ae72fb85fdde5d98e03bb3c7fc1fd8eff36c0712ac0597eecc77e9be72f780ebbfccb82fbbd16001d6fcdbf2078264d0013ef30f12f089e836117a0e31dde81172078a6ba0bc04ff3db00c7c1bc00c1fdcebcc36b9f796dc61fab1370f6b7cffe382f40f0af16fcab05cf34fed88ffdf6d9df068eef02701c5e9be72b786eaf0dc06e453c7fc165675e9bcbf4dae2b70126719ae72fba77e01dde9a6739f3f606c0bcc36bff36cf57f0dc262efb6dccf3173c07ff363fcd65e738c7f317e38ffdd88ffd34fc3670f6b7e1ec8f0100feb1dfe6f90bfed582cb5e8b175df0af165c36f1a20b2efb695e74c1bf5af0af16fcab05ff6ac1bf5af0af1600afdf1d3ffdfa67bad73f7dfcb55fff0d5ee7f4e9b73ff1d66fd09da9afcff315fcab05ff6ac1bf5af0af16fcab05ff6ac1bf5af0af16fcab05ff6ac1bf5af0af16fcab05ff6ac1bf5a00fcfab87beed7cf8ebf7e6ef7b77ffdd77eebdcb91fbff8d3bf369e9d7e9de72bf857fb479d3294c1affebac70000000049454e44ae426082');
INSERT INTO image VALUES(33554433,2,0,X'89504e470d0a1a0a0000000d49484452000000c80000006002030000002579d58e00000009504c5445ffffff000000ff0000c0c99db0000002e6494441547801edc003a0245996c6f1ff77ee8dc8cca7724b63ae6ddbb66ddbb66ddbb66d698c9e964aaf9e323322eef976b76a7aa6873b6bd52ff8570bfed5827fb5e05f2df8570bcebc35aa5cd6bdc36bf32f0b5eede7f10400e3affd36ffb2d0ee74e2f555df5e6f5fdf1acebcf699d7e65f10fc36e5b7d14ff033fa69188f8fc7f91704bcfd04a64c065efab75ffab7f91704fc34007a7b8033af7de6b5f91704afcd65fe3180b33f7df6a7f917848f03159a00fefaf85f1fe75f10fcc19bd3de1cfc7600872f7df8d2fc0b82b33fbdeb9f9acc8f4fb03bfef6f8dbfc0b827fb5e05f2df8570bfed5827fb5e05f2df8570bfed5827fb5e05f2df8570bfed5827fb5e05f2df8570bfed5827fb5e05f2d7ef447bf9b7f9de05f2ddef11ddf9b7f9de05f2df8570bfed5827fb5e0cc3b70c53bbc35a077786d2ed33bbc36cf5f74afcd151d1d709ad35c769ad33c7fc1fdde1a5e1bbd360280d7463c7fc1599ee9ec6f1f077e8cd706103ff6dbafcdf315e36f7399fcdbe7a08efc3400d59ce3f90b1ea002701ce0f88479fe8267aa1386e3bb4c5cb60bbfcdf315fcab050f20002a00bfcd0b123c5fdd6bbfc33bbc35cf5ff07c1d077679fe82fb55041ca7029ce5c77eecb779fe82679a00d8e55f16dc4faf7d1ae8786bfe05c1339933af0513ef30f12f08eef7db4c60d805e8788777e00508ee778e5de0a7f96d80e3605e80e07efeb1df318c3f5627e0ec6f9ffd715e80e05f2df8570b9ead4e00c77701380eafcdf3153cdb71005e1b80dd8a78fe82cbcebc366fcd6befa2d716bf0d3089d33c7fd1bd03eff0d600dd3bf0db70e6ed0d807987d7fe6d9eafe0d90cc0c465bf8d79fe82fbfd34e7c0bfcd4f73d939cef1fcc5f8633ff6633f0dbfcdf863bf0d9cfd3100c03ff6db3c7fc1bf5a70d96bf1a20bfed582cb265e74c1653fcd8b2ef8570bfed5827fb5e05f2df8570bfed5827fb5e05f2df8570bfed5827fb5e05f2df8570bfed5827fb5e05f2df8570bfed5827fb5e05f2df8570bfed5827fb5e05fed1f011fe091c14c04dcd80000000049454e44ae426082');
INSERT INTO image VALUES(33554433,3,0,X'89504e470d0a1a0a0000000d49484452000000c80000006002030000002579d58e00000009504c5445ffffff000000ff0000c0c99db0000002e0494441547801edc003a0245996c6f1ff77ee8dc8cca7724b63ae6ddbb66ddbb66ddbb66d698c9e964aaf9e323322eef976b76a7aa6873b6bd52ff8570bfed5827fb5e05f2df8570bcebc35aa5cd6bdc36bf32f0b5eede7f10400e3affd36ffb2d0ee74e2f555df5e6f5fdf1acebcf699d7e65f10fc36e5b7d14ff033fa69188f8fc7f91704bcfd04a64c065efab75ffab7f91704fc34007a7b8033af7de6b5f91704afcd65fe3180b33f7df6a7f917848f03159a00fefaf85f1fe75f10fcc19bd3de1cfc7600872f7df8d2fc0b82b33fbdeb9f9acc8f4fb03bfef6f8dbfc0b827fb5e05f2df8570bfed5827fb5e05f2df8570bfed5827fb5e05f2df8570bfed5827fb5e05f2df8570bfed5827fb5e05f2d3e9b7fade05f2d3e9b7fade05f2df8570bfed5827fb5e0cc3b70c53bbc35a077786d2ed33bbc36cf5f74afcd151d1d709ad35c769ad33c7fc1fdde1a5e1bbd360280d7463c7fc1599ee9ec6f1f077e8cd706103ff6dbafcdf315e36f7399fcdbe7a08efc3400d59ce3f90b1ea002701ce0f88479fe8267aa1386e3bb4c5cb60bbfcdf315fcab050f20002a00bfcd0b123c5fdd6bbfc33bbc35cf5ff07c1d077679fe82fb55041ca7029ce5c77eecb779fe82679a00d8e55f16dc4faf7d1ae8786bfe05c1339933af0513ef30f12f08eef7db4c60d805e8788777e00508ee778e5de0a7f96d80e3605e80e07efeb1df318c3f5627e0ec6f9ffd715e80e05f2df8570b9ead4e00c77701380eafcdf3153cdb71005e1b80dd8a78fe82cbcebc366fcd6befa2d716bf0d3089d33c7fd1bd03eff0d600dd3bf0db70e6ed0d807987d7fe6d9eafe0d90cc0c465bf8d79fe82fbfd34e7c0bfcd4f73d939cef1fcc5f8633ff6633f0dbfcdf863bf0d9cfd3100c03ff6db3c7fc1bf5a70d96bf1a20bfed582cb265e74c1653fcd8b2ef8570bfed5827fb5e05f2df8570bfed5827fb5e05f2df8570bfed5827fb5e05f2df8570bfed5827fb5e05f2df8570bfed5827fb5e05f2df8570bfed5827fb5e05fed1f0141318fc1b717d34c0000000049454e44ae426082');
CREATE TABLE submission (
    store BIGINT NOT NULL,
    esl BIGINT NOT NULL,
    track BIGINT NOT NULL,
    page BIGINT NOT NULL,
    record TEXT NOT NULL,
    png BLOB NOT NULL,
    PRIMARY KEY (store, esl, track, page)
);
CREATE TABLE notice (
    store BIGINT NOT NULL,
    esl BIGINT NOT NULL,
    subject BIGINT NOT NULL,
    stamp BIGINT NOT NULL,
    record TEXT NOT NULL,
    PRIMARY KEY (store, esl, subject)
) WITHOUT ROWID;
CREATE TABLE gateway (
    store BIGINT NOT NULL,
    gateway TEXT NOT NULL,
    last_seen_at BIGINT NOT NULL,
    PRIMARY KEY (store, gateway)
) WITHOUT ROWID;
INSERT INTO gateway VALUES(33554433,'admin',1799407305289890);
CREATE TABLE command (
    store BIGINT NOT NULL,
    kind BIGINT NOT NULL,
    esl BIGINT NOT NULL,
    expires_at BIGINT NOT NULL,
    record TEXT NOT NULL,
    PRIMARY KEY (store, kind, esl)
) WITHOUT ROWID;
CREATE TABLE showing (
    store BIGINT NOT NULL,
    until BIGINT NOT NULL,
    esl BIGINT NOT NULL,
    page BIGINT NOT NULL,
    since BIGINT NOT NULL,
    record BLOB NOT NULL,
    PRIMARY KEY (store, until, esl, page)
) WITHOUT ROWID;
INSERT INTO showing VALUES(33554433,1799407305341682,1,0,1799407305316866,X'93cf0006648d293d5a0294cf0006648d293cd56c92a653747564696fc41072a360d99e569e4bc56d05a5f9a0a6af92a5706c61696e019192a46d696c6ba4312e3239c2');
CREATE TABLE glass_time (
    tenant BIGINT NOT NULL,
    minute_of_day BIGINT NOT NULL,
    store BIGINT NOT NULL,
    minute BIGINT NOT NULL,
    receipts BIGINT NOT NULL,
    total BIGINT NOT NULL,
    longest BIGINT NOT NULL,
    PRIMARY KEY (tenant, minute_of_day, store)
) WITHOUT ROWID;
INSERT INTO glass_time VALUES(2,681,33554433,29990121,4,114,33);
CREATE TABLE job (
    tenant BIGINT NOT NULL,
    job BIGINT NOT NULL,
    request_id TEXT,
    plan TEXT NOT NULL,
    dry_run BOOLEAN NOT NULL,
    state BIGINT NOT NULL,
    counts TEXT NOT NULL,
    steps BIGINT NOT NULL DEFAULT 0,
    position BIGINT NOT NULL DEFAULT 0,
    created_at BIGINT NOT NULL,
    ended_at BIGINT,
    PRIMARY KEY (tenant, job)
);
INSERT INTO job VALUES(2,1,NULL,'[{"kind":"SetItems","stores":["south"],"action":"EditItems","by":{"name":"admin","role":"Admin","stores":null,"operator":false},"dry_run":false,"as_of":1799407305379097,"digest":41754033977848409362265429538200831672},{"Chunks":1}]',0,2,'{"total":1,"succeeded":1,"skipped":0,"failed":0,"changed":1}',1,1,1799407305379220,1799407305381238);
INSERT INTO job VALUES(2,2,NULL,'[{"kind":"SetItems","stores":["south"],"action":"EditItems","by":{"name":"admin","role":"Admin","stores":null,"operator":false},"dry_run":false,"as_of":1799407305380068,"digest":177151888243069240656276774783417681997},{"Chunks":1}]',0,0,'{"total":1,"succeeded":0,"skipped":0,"failed":0,"changed":0}',0,0,1799407305380113,NULL);
INSERT INTO job VALUES(2,3,NULL,'[{"kind":"SetItems","stores":["south"],"action":"EditItems","by":{"name":"admin","role":"Admin","stores":null,"operator":false},"dry_run":false,"as_of":1799407305380741,"digest":36354911392765602573871990097409708257},{"Chunks":1}]',0,0,'{"total":1,"succeeded":0,"skipped":0,"failed":0,"changed":0}',0,0,1799407305382229,NULL);
INSERT INTO job VALUES(2,4,NULL,'[{"kind":"SetItems","stores":["south"],"action":"EditItems","by":{"name":"admin","role":"Admin","stores":null,"operator":false},"dry_run":false,"as_of":1799407305382939,"digest":317517931888618819671045399262042814101},{"Chunks":1}]',0,0,'{"total":1,"succeeded":0,"skipped":0,"failed":0,"changed":0}',0,0,1799407305382994,NULL);
INSERT INTO job VALUES(2,5,NULL,'[{"kind":"SetItems","stores":["south"],"action":"EditItems","by":{"name":"admin","role":"Admin","stores":null,"operator":false},"dry_run":false,"as_of":1799407305383570,"digest":31836444696422610823704301568175122389},{"Chunks":1}]',0,0,'{"total":1,"succeeded":0,"skipped":0,"failed":0,"changed":0}',0,0,1799407305383611,NULL);
INSERT INTO job VALUES(2,6,NULL,'[{"kind":"SetItems","stores":["south"],"action":"EditItems","by":{"name":"admin","role":"Admin","stores":null,"operator":false},"dry_run":false,"as_of":1799407305384151,"digest":300907415341359365660912321267874487821},{"Chunks":1}]',0,0,'{"total":1,"succeeded":0,"skipped":0,"failed":0,"changed":0}',0,0,1799407305384195,NULL);
INSERT INTO job VALUES(2,7,NULL,'[{"kind":"SetItems","stores":["south"],"action":"EditItems","by":{"name":"admin","role":"Admin","stores":null,"operator":false},"dry_run":false,"as_of":1799407305384789,"digest":324294290312332124023474589827145367847},{"Chunks":1}]',0,0,'{"total":1,"succeeded":0,"skipped":0,"failed":0,"changed":0}',0,0,1799407305384836,NULL);
INSERT INTO job VALUES(2,8,NULL,'[{"kind":"SetItems","stores":["south"],"action":"EditItems","by":{"name":"admin","role":"Admin","stores":null,"operator":false},"dry_run":false,"as_of":1799407305385365,"digest":184188458952922095576823003765851246382},{"Chunks":1}]',0,0,'{"total":1,"succeeded":0,"skipped":0,"failed":0,"changed":0}',0,0,1799407305385409,NULL);
INSERT INTO job VALUES(2,9,NULL,'[{"kind":"SetItems","stores":["south"],"action":"EditItems","by":{"name":"admin","role":"Admin","stores":null,"operator":false},"dry_run":false,"as_of":1799407305385917,"digest":210941410514579157022972791678055614615},{"Chunks":1}]',0,0,'{"total":1,"succeeded":0,"skipped":0,"failed":0,"changed":0}',0,0,1799407305385954,NULL);
INSERT INTO job VALUES(2,10,NULL,'[{"kind":"SetItems","stores":["south"],"action":"EditItems","by":{"name":"admin","role":"Admin","stores":null,"operator":false},"dry_run":false,"as_of":1799407305386544,"digest":464414416735819111820693822594643706},{"Chunks":1}]',0,0,'{"total":1,"succeeded":0,"skipped":0,"failed":0,"changed":0}',0,0,1799407305386582,NULL);
INSERT INTO job VALUES(2,11,NULL,'[{"kind":"SetItems","stores":["south"],"action":"EditItems","by":{"name":"admin","role":"Admin","stores":null,"operator":false},"dry_run":false,"as_of":1799407305387117,"digest":234247204141408243755917063434291315227},{"Chunks":1}]',0,0,'{"total":1,"succeeded":0,"skipped":0,"failed":0,"changed":0}',0,0,1799407305387156,NULL);
INSERT INTO job VALUES(2,12,NULL,'[{"kind":"SetItems","stores":["south"],"action":"EditItems","by":{"name":"admin","role":"Admin","stores":null,"operator":false},"dry_run":false,"as_of":1799407305387753,"digest":334291250073288398409005552303484938491},{"Chunks":1}]',0,0,'{"total":1,"succeeded":0,"skipped":0,"failed":0,"changed":0}',0,0,1799407305387793,NULL);
INSERT INTO job VALUES(2,13,NULL,'[{"kind":"SetItems","stores":["south"],"action":"EditItems","by":{"name":"admin","role":"Admin","stores":null,"operator":false},"dry_run":false,"as_of":1799407305388361,"digest":319377785892714706331413225323889654594},{"Chunks":1}]',0,0,'{"total":1,"succeeded":0,"skipped":0,"failed":0,"changed":0}',0,0,1799407305388405,NULL);
INSERT INTO job VALUES(2,14,NULL,'[{"kind":"SetItems","stores":["south"],"action":"EditItems","by":{"name":"admin","role":"Admin","stores":null,"operator":false},"dry_run":false,"as_of":1799407305388943,"digest":202272499436483538178421558160812987167},{"Chunks":1}]',0,0,'{"total":1,"succeeded":0,"skipped":0,"failed":0,"changed":0}',0,0,1799407305388981,NULL);
INSERT INTO job VALUES(2,15,NULL,'[{"kind":"SetItems","stores":["south"],"action":"EditItems","by":{"name":"admin","role":"Admin","stores":null,"operator":false},"dry_run":false,"as_of":1799407305389547,"digest":113443123652779226514178221107009899391},{"Chunks":1}]',0,0,'{"total":1,"succeeded":0,"skipped":0,"failed":0,"changed":0}',0,0,1799407305389591,NULL);
INSERT INTO job VALUES(2,16,NULL,'[{"kind":"SetItems","stores":["south"],"action":"EditItems","by":{"name":"admin","role":"Admin","stores":null,"operator":false},"dry_run":false,"as_of":1799407305390117,"digest":302585952899611180732236797516713949299},{"Chunks":1}]',0,0,'{"total":1,"succeeded":0,"skipped":0,"failed":0,"changed":0}',0,0,1799407305390155,NULL);
INSERT INTO job VALUES(2,17,NULL,'[{"kind":"SetItems","stores":["south"],"action":"EditItems","by":{"name":"admin","role":"Admin","stores":null,"operator":false},"dry_run":false,"as_of":1799407305390973,"digest":53476343403280735511936582924328478921},{"Chunks":1}]',0,0,'{"total":1,"succeeded":0,"skipped":0,"failed":0,"changed":0}',0,0,1799407305391012,NULL);
INSERT INTO job VALUES(2,18,NULL,'[{"kind":"SetItems","stores":["south"],"action":"EditItems","by":{"name":"admin","role":"Admin","stores":null,"operator":false},"dry_run":false,"as_of":1799407305391623,"digest":129673583999003866094908634230013766772},{"Chunks":1}]',0,0,'{"total":1,"succeeded":0,"skipped":0,"failed":0,"changed":0}',0,0,1799407305391661,NULL);
INSERT INTO job VALUES(2,19,NULL,'[{"kind":"SetItems","stores":["south"],"action":"EditItems","by":{"name":"admin","role":"Admin","stores":null,"operator":false},"dry_run":false,"as_of":1799407305392201,"digest":319884644093424151254194665815807976230},{"Chunks":1}]',0,0,'{"total":1,"succeeded":0,"skipped":0,"failed":0,"changed":0}',0,0,1799407305392238,NULL);
INSERT INTO job VALUES(2,20,NULL,'[{"kind":"SetItems","stores":["south"],"action":"EditItems","by":{"name":"admin","role":"Admin","stores":null,"operator":false},"dry_run":false,"as_of":1799407305392829,"digest":271445813345481785601210452337807906229},{"Chunks":1}]',0,0,'{"total":1,"succeeded":0,"skipped":0,"failed":0,"changed":0}',0,0,1799407305392865,NULL);
INSERT INTO job VALUES(2,21,NULL,'[{"kind":"SetItems","stores":["south"],"action":"EditItems","by":{"name":"admin","role":"Admin","stores":null,"operator":false},"dry_run":false,"as_of":1799407305393461,"digest":293416071012612957177581435454306360116},{"Chunks":1}]',0,0,'{"total":1,"succeeded":0,"skipped":0,"failed":0,"changed":0}',0,0,1799407305393502,NULL);
INSERT INTO job VALUES(2,22,NULL,'[{"kind":"SetItems","stores":["south"],"action":"EditItems","by":{"name":"admin","role":"Admin","stores":null,"operator":false},"dry_run":false,"as_of":1799407305394069,"digest":156475437189336662332492416348234751544},{"Chunks":1}]',0,0,'{"total":1,"succeeded":0,"skipped":0,"failed":0,"changed":0}',0,0,1799407305394107,NULL);
INSERT INTO job VALUES(2,23,NULL,'[{"kind":"SetItems","stores":["south"],"action":"EditItems","by":{"name":"admin","role":"Admin","stores":null,"operator":false},"dry_run":false,"as_of":1799407305394629,"digest":199439520096172038802837613626021564471},{"Chunks":1}]',0,0,'{"total":1,"succeeded":0,"skipped":0,"failed":0,"changed":0}',0,0,1799407305394666,NULL);
INSERT INTO job VALUES(2,24,NULL,'[{"kind":"SetItems","stores":["south"],"action":"EditItems","by":{"name":"admin","role":"Admin","stores":null,"operator":false},"dry_run":false,"as_of":1799407305395171,"digest":141277675369430917750352069784127015711},{"Chunks":1}]',0,0,'{"total":1,"succeeded":0,"skipped":0,"failed":0,"changed":0}',0,0,1799407305395209,NULL);
INSERT INTO job VALUES(2,25,NULL,'[{"kind":"SetItems","stores":["south"],"action":"EditItems","by":{"name":"admin","role":"Admin","stores":null,"operator":false},"dry_run":false,"as_of":1799407305395750,"digest":275499537912191062196537803281758691110},{"Chunks":1}]',0,0,'{"total":1,"succeeded":0,"skipped":0,"failed":0,"changed":0}',0,0,1799407305395788,NULL);
INSERT INTO job VALUES(2,26,NULL,'[{"kind":"SetItems","stores":["south"],"action":"EditItems","by":{"name":"admin","role":"Admin","stores":null,"operator":false},"dry_run":false,"as_of":1799407305396294,"digest":134909329665948178103771476814699023727},{"Chunks":1}]',0,0,'{"total":1,"succeeded":0,"skipped":0,"failed":0,"changed":0}',0,0,1799407305396364,NULL);
INSERT INTO job VALUES(2,27,NULL,'[{"kind":"SetItems","stores":["south"],"action":"EditItems","by":{"name":"admin","role":"Admin","stores":null,"operator":false},"dry_run":false,"as_of":1799407305397062,"digest":288684861103598694516897163481979288370},{"Chunks":1}]',0,0,'{"total":1,"succeeded":0,"skipped":0,"failed":0,"changed":0}',0,0,1799407305397101,NULL);
INSERT INTO job VALUES(2,28,NULL,'[{"kind":"SetItems","stores":["south"],"action":"EditItems","by":{"name":"admin","role":"Admin","stores":null,"operator":false},"dry_run":false,"as_of":1799407305397702,"digest":255926038771158032377437670168368828556},{"Chunks":1}]',0,0,'{"total":1,"succeeded":0,"skipped":0,"failed":0,"changed":0}',0,0,1799407305397741,NULL);
INSERT INTO job VALUES(2,29,NULL,'[{"kind":"SetItems","stores":["south"],"action":"EditItems","by":{"name":"admin","role":"Admin","stores":null,"operator":false},"dry_run":false,"as_of":1799407305398266,"digest":168103406563261109843229592884416360252},{"Chunks":1}]',0,0,'{"total":1,"succeeded":0,"skipped":0,"failed":0,"changed":0}',0,0,1799407305398326,NULL);
INSERT INTO job VALUES(2,30,NULL,'[{"kind":"SetItems","stores":["south"],"action":"EditItems","by":{"name":"admin","role":"Admin","stores":null,"operator":false},"dry_run":false,"as_of":1799407305398856,"digest":40268844343719052496942486884289195435},{"Chunks":1}]',0,0,'{"total":1,"succeeded":0,"skipped":0,"failed":0,"changed":0}',0,0,1799407305398893,NULL);
INSERT INTO job VALUES(2,31,NULL,'[{"kind":"SetItems","stores":["south"],"action":"EditItems","by":{"name":"admin","role":"Admin","stores":null,"operator":false},"dry_run":false,"as_of":1799407305399408,"digest":150028020950529837989740145659325785397},{"Chunks":1}]',0,0,'{"total":1,"succeeded":0,"skipped":0,"failed":0,"changed":0}',0,0,1799407305399445,NULL);
INSERT INTO job VALUES(2,32,NULL,'[{"kind":"SetItems","stores":["south"],"action":"EditItems","by":{"name":"admin","role":"Admin","stores":null,"operator":false},"dry_run":false,"as_of":1799407305400000,"digest":36388995994890962234530328640015333022},{"Chunks":1}]',0,0,'{"total":1,"succeeded":0,"skipped":0,"failed":0,"changed":0}',0,0,1799407305400037,NULL);
INSERT INTO job VALUES(2,33,NULL,'[{"kind":"SetItems","stores":["south"],"action":"EditItems","by":{"name":"admin","role":"Admin","stores":null,"operator":false},"dry_run":false,"as_of":1799407305400614,"digest":57015691460477908436729636190956542226},{"Chunks":1}]',0,0,'{"total":1,"succeeded":0,"skipped":0,"failed":0,"changed":0}',0,0,1799407305400652,NULL);
INSERT INTO job VALUES(2,34,NULL,'[{"kind":"SetItems","stores":["south"],"action":"EditItems","by":{"name":"admin","role":"Admin","stores":null,"operator":false},"dry_run":false,"as_of":1799407305401150,"digest":167703911334335361581036272425542167461},{"Chunks":1}]',0,0,'{"total":1,"succeeded":0,"skipped":0,"failed":0,"changed":0}',0,0,1799407305401187,NULL);
INSERT INTO job VALUES(2,35,NULL,'[{"kind":"SetItems","stores":["south"],"action":"EditItems","by":{"name":"admin","role":"Admin","stores":null,"operator":false},"dry_run":false,"as_of":1799407305401737,"digest":317781124459323554229957029888495976182},{"Chunks":1}]',0,0,'{"total":1,"succeeded":0,"skipped":0,"failed":0,"changed":0}',0,0,1799407305401797,NULL);
INSERT INTO job VALUES(2,36,NULL,'[{"kind":"SetItems","stores":["south"],"action":"EditItems","by":{"name":"admin","role":"Admin","stores":null,"operator":false},"dry_run":false,"as_of":1799407305402490,"digest":143484898947245435463743916332262933601},{"Chunks":1}]',0,0,'{"total":1,"succeeded":0,"skipped":0,"failed":0,"changed":0}',0,0,1799407305402529,NULL);
INSERT INTO job VALUES(2,37,NULL,'[{"kind":"SetItems","stores":["south"],"action":"EditItems","by":{"name":"admin","role":"Admin","stores":null,"operator":false},"dry_run":false,"as_of":1799407305403096,"digest":223847422081776546336429422354207208829},{"Chunks":1}]',0,0,'{"total":1,"succeeded":0,"skipped":0,"failed":0,"changed":0}',0,0,1799407305403133,NULL);
INSERT INTO job VALUES(2,38,NULL,'[{"kind":"SetItems","stores":["south"],"action":"EditItems","by":{"name":"admin","role":"Admin","stores":null,"operator":false},"dry_run":false,"as_of":1799407305403708,"digest":153355312871415990459109351360724807203},{"Chunks":1}]',0,0,'{"total":1,"succeeded":0,"skipped":0,"failed":0,"changed":0}',0,0,1799407305403745,NULL);
INSERT INTO job VALUES(2,39,NULL,'[{"kind":"SetItems","stores":["south"],"action":"EditItems","by":{"name":"admin","role":"Admin","stores":null,"operator":false},"dry_run":false,"as_of":1799407305404272,"digest":90054294231407282032314222963459039850},{"Chunks":1}]',0,0,'{"total":1,"succeeded":0,"skipped":0,"failed":0,"changed":0}',0,0,1799407305404330,NULL);
INSERT INTO job VALUES(2,40,NULL,'[{"kind":"SetItems","stores":["south"],"action":"EditItems","by":{"name":"admin","role":"Admin","stores":null,"operator":false},"dry_run":false,"as_of":1799407305404851,"digest":84908141013198347603039536079398555655},{"Chunks":1}]',0,0,'{"total":1,"succeeded":0,"skipped":0,"failed":0,"changed":0}',0,0,1799407305404900,NULL);
CREATE TABLE job_chunk (
    tenant BIGINT NOT NULL,
    job BIGINT NOT NULL,
    chunk BIGINT NOT NULL,
    record TEXT NOT NULL,
    PRIMARY KEY (tenant, job, chunk)
);
INSERT INTO job_chunk VALUES(2,1,0,'[{"Item":{"Set":{"patch":{"itemId":"milk","name":"1"},"force":false}}}]');
INSERT INTO job_chunk VALUES(2,2,0,'[{"Item":{"Set":{"patch":{"itemId":"milk","name":"2"},"force":false}}}]');
INSERT INTO job_chunk VALUES(2,3,0,'[{"Item":{"Set":{"patch":{"itemId":"milk","name":"3"},"force":false}}}]');
INSERT INTO job_chunk VALUES(2,4,0,'[{"Item":{"Set":{"patch":{"itemId":"milk","name":"4"},"force":false}}}]');
INSERT INTO job_chunk VALUES(2,5,0,'[{"Item":{"Set":{"patch":{"itemId":"milk","name":"5"},"force":false}}}]');
INSERT INTO job_chunk VALUES(2,6,0,'[{"Item":{"Set":{"patch":{"itemId":"milk","name":"6"},"force":false}}}]');
INSERT INTO job_chunk VALUES(2,7,0,'[{"Item":{"Set":{"patch":{"itemId":"milk","name":"7"},"force":false}}}]');
INSERT INTO job_chunk VALUES(2,8,0,'[{"Item":{"Set":{"patch":{"itemId":"milk","name":"8"},"force":false}}}]');
INSERT INTO job_chunk VALUES(2,9,0,'[{"Item":{"Set":{"patch":{"itemId":"milk","name":"9"},"force":false}}}]');
INSERT INTO job_chunk VALUES(2,10,0,'[{"Item":{"Set":{"patch":{"itemId":"milk","name":"10"},"force":false}}}]');
INSERT INTO job_chunk VALUES(2,11,0,'[{"Item":{"Set":{"patch":{"itemId":"milk","name":"11"},"force":false}}}]');
INSERT INTO job_chunk VALUES(2,12,0,'[{"Item":{"Set":{"patch":{"itemId":"milk","name":"12"},"force":false}}}]');
INSERT INTO job_chunk VALUES(2,13,0,'[{"Item":{"Set":{"patch":{"itemId":"milk","name":"13"},"force":false}}}]');
INSERT INTO job_chunk VALUES(2,14,0,'[{"Item":{"Set":{"patch":{"itemId":"milk","name":"14"},"force":false}}}]');
INSERT INTO job_chunk VALUES(2,15,0,'[{"Item":{"Set":{"patch":{"itemId":"milk","name":"15"},"force":false}}}]');
INSERT INTO job_chunk VALUES(2,16,0,'[{"Item":{"Set":{"patch":{"itemId":"milk","name":"16"},"force":false}}}]');
INSERT INTO job_chunk VALUES(2,17,0,'[{"Item":{"Set":{"patch":{"itemId":"milk","name":"17"},"force":false}}}]');
INSERT INTO job_chunk VALUES(2,18,0,'[{"Item":{"Set":{"patch":{"itemId":"milk","name":"18"},"force":false}}}]');
INSERT INTO job_chunk VALUES(2,19,0,'[{"Item":{"Set":{"patch":{"itemId":"milk","name":"19"},"force":false}}}]');
INSERT INTO job_chunk VALUES(2,20,0,'[{"Item":{"Set":{"patch":{"itemId":"milk","name":"20"},"force":false}}}]');
INSERT INTO job_chunk VALUES(2,21,0,'[{"Item":{"Set":{"patch":{"itemId":"milk","name":"21"},"force":false}}}]');
INSERT INTO job_chunk VALUES(2,22,0,'[{"Item":{"Set":{"patch":{"itemId":"milk","name":"22"},"force":false}}}]');
INSERT INTO job_chunk VALUES(2,23,0,'[{"Item":{"Set":{"patch":{"itemId":"milk","name":"23"},"force":false}}}]');
INSERT INTO job_chunk VALUES(2,24,0,'[{"Item":{"Set":{"patch":{"itemId":"milk","name":"24"},"force":false}}}]');
INSERT INTO job_chunk VALUES(2,25,0,'[{"Item":{"Set":{"patch":{"itemId":"milk","name":"25"},"force":false}}}]');
INSERT INTO job_chunk VALUES(2,26,0,'[{"Item":{"Set":{"patch":{"itemId":"milk","name":"26"},"force":false}}}]');
INSERT INTO job_chunk VALUES(2,27,0,'[{"Item":{"Set":{"patch":{"itemId":"milk","name":"27"},"force":false}}}]');
INSERT INTO job_chunk VALUES(2,28,0,'[{"Item":{"Set":{"patch":{"itemId":"milk","name":"28"},"force":false}}}]');
INSERT INTO job_chunk VALUES(2,29,0,'[{"Item":{"Set":{"patch":{"itemId":"milk","name":"29"},"force":false}}}]');
INSERT INTO job_chunk VALUES(2,30,0,'[{"Item":{"Set":{"patch":{"itemId":"milk","name":"30"},"force":false}}}]');
INSERT INTO job_chunk VALUES(2,31,0,'[{"Item":{"Set":{"patch":{"itemId":"milk","name":"31"},"force":false}}}]');
INSERT INTO job_chunk VALUES(2,32,0,'[{"Item":{"Set":{"patch":{"itemId":"milk","name":"32"},"force":false}}}]');
INSERT INTO job_chunk VALUES(2,33,0,'[{"Item":{"Set":{"patch":{"itemId":"milk","name":"33"},"force":false}}}]');
INSERT INTO job_chunk VALUES(2,34,0,'[{"Item":{"Set":{"patch":{"itemId":"milk","name":"34"},"force":false}}}]');
INSERT INTO job_chunk VALUES(2,35,0,'[{"Item":{"Set":{"patch":{"itemId":"milk","name":"35"},"force":false}}}]');
INSERT INTO job_chunk VALUES(2,36,0,'[{"Item":{"Set":{"patch":{"itemId":"milk","name":"36"},"force":false}}}]');
INSERT INTO job_chunk VALUES(2,37,0,'[{"Item":{"Set":{"patch":{"itemId":"milk","name":"37"},"force":false}}}]');
INSERT INTO job_chunk VALUES(2,38,0,'[{"Item":{"Set":{"patch":{"itemId":"milk","name":"38"},"force":false}}}]');
INSERT INTO job_chunk VALUES(2,39,0,'[{"Item":{"Set":{"patch":{"itemId":"milk","name":"39"},"force":false}}}]');
INSERT INTO job_chunk VALUES(2,40,0,'[{"Item":{"Set":{"patch":{"itemId":"milk","name":"40"},"force":false}}}]');
CREATE TABLE job_step (
    tenant BIGINT NOT NULL,
    job BIGINT NOT NULL,
    step BIGINT NOT NULL,
    store_id TEXT NOT NULL,
    failures TEXT,
    undo TEXT,
    PRIMARY KEY (tenant, job, step)
);
INSERT INTO job_step VALUES(2,1,0,'south',NULL,'[{"Item":{"Restore":{"item_id":"milk","before":{"price":"1.00"},"after":{"name":"1","price":"1.00"},"set_before":{"price":1799407305375501}}}}]');
CREATE UNIQUE INDEX esl_by_barcode ON esl (tenant, barcode) WHERE NOT moved;
CREATE INDEX esl_moved ON esl (store, barcode) WHERE moved;
CREATE INDEX esl_by_asset ON esl (store, asset, position, esl) WHERE asset IS NOT NULL;
CREATE INDEX asset_by_parent ON asset (store, parent) WHERE parent IS NOT NULL;
CREATE INDEX link_item_in_chain ON link_item (item_id, store, esl) WHERE link > 0;
CREATE INDEX link_change_by_link ON link_change (store, link, stamp, place) WHERE link > 0;
CREATE INDEX due_urgent ON due (store, esl) WHERE lane = 0;
CREATE INDEX esl_status_by_stamp ON esl_status (store, stamp, esl) WHERE stamp > 0;
CREATE INDEX esl_status_by_turn ON esl_status (store, turn, esl, gateway) WHERE turn IS NOT NULL;
CREATE INDEX esl_status_held ON esl_status (store, esl) WHERE state = 3;
CREATE INDEX esl_status_by_tick ON esl_status (store, tick_at) WHERE tick_at IS NOT NULL;
CREATE INDEX esl_status_by_refresh ON esl_status (refresh_at, store) WHERE refresh_at IS NOT NULL;
CREATE INDEX esl_status_by_problems ON esl_status (store, problems) WHERE problems IS NOT NULL;
CREATE INDEX notice_by_stamp ON notice (store, subject, stamp, esl) WHERE stamp > 0;
CREATE UNIQUE INDEX job_by_request ON job (tenant, request_id) WHERE request_id IS NOT NULL;
CREATE INDEX job_by_end ON job (ended_at, tenant);
CREATE INDEX job_step_with_failures ON job_step (tenant, job, step) WHERE failures IS NOT NULL;
COMMIT;
