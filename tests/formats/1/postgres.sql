SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public.api_key (
    hash text NOT NULL COLLATE pg_catalog."C",
    tenant bigint NOT NULL,
    id text NOT NULL COLLATE pg_catalog."C",
    record text NOT NULL,
    revoked_at bigint
);
CREATE TABLE public.asset (
    store bigint NOT NULL,
    asset text NOT NULL COLLATE pg_catalog."C",
    parent text COLLATE pg_catalog."C",
    record text NOT NULL
);
CREATE TABLE public.bridge_use (
    tenant bigint NOT NULL,
    bridge text NOT NULL COLLATE pg_catalog."C",
    is_write boolean NOT NULL,
    used_at bigint NOT NULL,
    used_by text NOT NULL
);
CREATE TABLE public.command (
    store bigint NOT NULL,
    kind bigint NOT NULL,
    esl bigint NOT NULL,
    expires_at bigint NOT NULL,
    record text NOT NULL
)
WITH (autovacuum_vacuum_scale_factor='0', autovacuum_vacuum_threshold='5000', autovacuum_vacuum_cost_delay='0', vacuum_truncate='false');
CREATE TABLE public.deployment (
    one bigint NOT NULL,
    name text NOT NULL,
    secret text NOT NULL,
    restored boolean DEFAULT false NOT NULL,
    copied_at bigint,
    last_tenant bigint DEFAULT 0 NOT NULL
);
CREATE TABLE public.design (
    tenant bigint NOT NULL,
    id text NOT NULL COLLATE pg_catalog."C",
    version bigint NOT NULL,
    record text
);
CREATE TABLE public.due (
    store bigint NOT NULL,
    esl bigint NOT NULL,
    generation bigint NOT NULL,
    lane bigint NOT NULL,
    since bigint NOT NULL,
    attempts bigint DEFAULT 0 NOT NULL
)
WITH (autovacuum_vacuum_scale_factor='0', autovacuum_vacuum_threshold='5000', autovacuum_vacuum_cost_delay='0', vacuum_truncate='false');
CREATE TABLE public.esl (
    store bigint NOT NULL,
    esl bigint NOT NULL,
    tenant bigint NOT NULL,
    barcode text NOT NULL COLLATE pg_catalog."C",
    esl_type text NOT NULL COLLATE pg_catalog."C",
    record text NOT NULL,
    link bigint,
    asset text COLLATE pg_catalog."C",
    "position" bigint NOT NULL,
    department text,
    removed boolean NOT NULL,
    moved boolean NOT NULL
);
CREATE TABLE public.esl_alias (
    store bigint NOT NULL,
    alias text NOT NULL COLLATE pg_catalog."C",
    barcode text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE public.esl_status (
    store bigint NOT NULL,
    esl bigint NOT NULL,
    stamp bigint NOT NULL,
    pass bigint DEFAULT 0 NOT NULL,
    label bytea DEFAULT '\x90'::bytea NOT NULL,
    problems text,
    design text COLLATE pg_catalog."C",
    refresh_at bigint,
    delivery bytea DEFAULT '\x90'::bytea NOT NULL,
    state bigint DEFAULT 0 NOT NULL,
    turn bigint,
    tick_at bigint,
    gateway text COLLATE pg_catalog."C"
)
WITH (fillfactor='40', autovacuum_vacuum_scale_factor='0', autovacuum_vacuum_threshold='5000', autovacuum_vacuum_cost_delay='0', vacuum_truncate='false');
CREATE TABLE public.gateway (
    store bigint NOT NULL,
    gateway text NOT NULL COLLATE pg_catalog."C",
    last_seen_at bigint NOT NULL
)
WITH (fillfactor='45');
CREATE TABLE public.glass_time (
    tenant bigint NOT NULL,
    minute_of_day bigint NOT NULL,
    store bigint NOT NULL,
    minute bigint NOT NULL,
    receipts bigint NOT NULL,
    total bigint NOT NULL,
    longest bigint NOT NULL
)
WITH (fillfactor='45');
CREATE TABLE public.image (
    store bigint NOT NULL,
    esl bigint NOT NULL,
    slot bigint NOT NULL,
    png bytea NOT NULL
)
WITH (fillfactor='50', toast_tuple_target='8160');
CREATE TABLE public.item (
    store bigint NOT NULL,
    item_id text NOT NULL COLLATE pg_catalog."C",
    deleted boolean NOT NULL,
    last_price_change bigint,
    tag text NOT NULL,
    search text NOT NULL,
    record text NOT NULL
)
WITH (fillfactor='45');
CREATE TABLE public.item_code (
    store bigint NOT NULL,
    code text NOT NULL COLLATE pg_catalog."C",
    item_id text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE public.job (
    tenant bigint NOT NULL,
    job bigint NOT NULL,
    request_id text COLLATE pg_catalog."C",
    plan text NOT NULL,
    dry_run boolean NOT NULL,
    state bigint NOT NULL,
    counts text NOT NULL,
    steps bigint DEFAULT 0 NOT NULL,
    "position" bigint DEFAULT 0 NOT NULL,
    created_at bigint NOT NULL,
    ended_at bigint
);
CREATE TABLE public.job_chunk (
    tenant bigint NOT NULL,
    job bigint NOT NULL,
    chunk bigint NOT NULL,
    record text NOT NULL
);
CREATE TABLE public.job_step (
    tenant bigint NOT NULL,
    job bigint NOT NULL,
    step bigint NOT NULL,
    store_id text NOT NULL COLLATE pg_catalog."C",
    failures text,
    undo text
);
CREATE TABLE public.library_part (
    tenant bigint NOT NULL,
    kind text NOT NULL COLLATE pg_catalog."C",
    id text NOT NULL COLLATE pg_catalog."C",
    record text NOT NULL,
    file bytea
);
CREATE TABLE public.link (
    store bigint NOT NULL,
    link bigint NOT NULL,
    esl bigint NOT NULL,
    forced_design text COLLATE pg_catalog."C",
    record text NOT NULL
)
WITH (fillfactor='45');
CREATE TABLE public.link_change (
    store bigint NOT NULL,
    stamp bigint NOT NULL,
    place bigint NOT NULL,
    link bigint NOT NULL,
    esl bigint NOT NULL,
    changed_at bigint NOT NULL,
    by_rule boolean NOT NULL,
    record text NOT NULL
);
CREATE TABLE public.link_item (
    store bigint NOT NULL,
    item_id text NOT NULL COLLATE pg_catalog."C",
    esl bigint NOT NULL,
    link bigint NOT NULL
);
CREATE TABLE public.notice (
    store bigint NOT NULL,
    esl bigint NOT NULL,
    subject bigint NOT NULL,
    stamp bigint NOT NULL,
    record text NOT NULL
)
WITH (autovacuum_vacuum_scale_factor='0', autovacuum_vacuum_threshold='5000', autovacuum_vacuum_cost_delay='0', vacuum_truncate='false');
CREATE TABLE public.pack (
    tenant bigint NOT NULL,
    version bigint NOT NULL,
    record text NOT NULL
);
CREATE TABLE public.past_link_item (
    store bigint NOT NULL,
    item_id text NOT NULL COLLATE pg_catalog."C",
    esl bigint NOT NULL
);
CREATE TABLE public.price_history (
    store bigint NOT NULL,
    since bigint NOT NULL,
    item_id text NOT NULL COLLATE pg_catalog."C",
    price text,
    previous bigint
);
CREATE TABLE public.seaql_migrations (
    version character varying NOT NULL,
    applied_at bigint NOT NULL
);
CREATE TABLE public.showing (
    store bigint NOT NULL,
    until bigint NOT NULL,
    esl bigint NOT NULL,
    page bigint NOT NULL,
    since bigint NOT NULL,
    record bytea NOT NULL
);
CREATE TABLE public.store (
    store bigint NOT NULL,
    tenant bigint NOT NULL,
    id text NOT NULL COLLATE pg_catalog."C",
    record text NOT NULL,
    simulated boolean NOT NULL,
    clock bigint DEFAULT 0 NOT NULL,
    esls bigint DEFAULT 0 NOT NULL,
    air_free_at bigint DEFAULT 0 NOT NULL,
    pruned_until bigint NOT NULL,
    pruned_stamp bigint DEFAULT 0 NOT NULL
)
WITH (fillfactor='45');
CREATE TABLE public.submission (
    store bigint NOT NULL,
    esl bigint NOT NULL,
    track bigint NOT NULL,
    page bigint NOT NULL,
    record text NOT NULL,
    png bytea NOT NULL
)
WITH (fillfactor='50', toast_tuple_target='8160');
CREATE TABLE public.tenant (
    tenant bigint NOT NULL,
    id text NOT NULL COLLATE pg_catalog."C",
    library_version bigint DEFAULT 0 NOT NULL,
    last_job bigint DEFAULT 0 NOT NULL,
    last_store bigint DEFAULT 0 NOT NULL,
    history_days bigint NOT NULL
);
CREATE TABLE public.wide_change (
    tenant bigint NOT NULL,
    last_store bigint NOT NULL,
    esl_type text NOT NULL COLLATE pg_catalog."C",
    at_store bigint NOT NULL,
    at_esl bigint NOT NULL,
    since bigint NOT NULL
)
WITH (autovacuum_vacuum_scale_factor='0', autovacuum_vacuum_threshold='5000', autovacuum_vacuum_cost_delay='0', vacuum_truncate='false');
INSERT INTO public.api_key VALUES ('32fa43451dc74b083f1450166513b9b11a064d56dd2f3a04459465eae14a309c', 1, '6648d2956f192MrsE', '{"id":"6648d2956f192MrsE","grant":{"name":"operator","role":"Admin","stores":null,"operator":true},"created_at":1799407306994066,"expires_at":null}', NULL);
INSERT INTO public.api_key VALUES ('db7bfaa102c8cd2b72020ea47cf74d4374a8f1a4bb9a2fb723507ff1fdafeff0', 2, '6648d29577e1azAUH', '{"id":"6648d29577e1azAUH","grant":{"name":"admin","role":"Admin","stores":null,"operator":false},"created_at":1799407307030042,"expires_at":null}', NULL);
INSERT INTO public.api_key VALUES ('90ca2d7feac6e800c4717aee8db0de85f3fd6ede24a97a931438772f81250cf1', 2, '6648d295813507o5T', '{"id":"6648d295813507o5T","grant":{"name":"till","role":"Editor","stores":["s"],"operator":false},"created_at":1799407307068240,"expires_at":null}', NULL);
INSERT INTO public.asset VALUES (33554433, 'cold', NULL, '{"kind":"aisle","parent":null,"position":0,"properties":{"chilled":true}}');
INSERT INTO public.deployment VALUES (1, 'eufV3mUBScB4', 'gRrZ1fXz2Dncw89JDTckybFZCF2rdUHOgJ8AFKUB', false, NULL, 2);
INSERT INTO public.design VALUES (2, 'plain', 1, '{"id":"plain","version":1,"document":{"json":"{\"format\":1,\"height\":96,\"pages\":[{\"elements\":[{\"height\":30,\"size\":13,\"type\":\"text\",\"value\":\"item.name\",\"width\":196,\"x\":2,\"y\":2},{\"fill\":\"red\",\"height\":2,\"type\":\"rect\",\"width\":1,\"x\":0,\"y\":33},{\"height\":40,\"size\":36,\"type\":\"price\",\"value\":\"item.price\",\"width\":196,\"x\":2,\"y\":36},{\"height\":16,\"symbology\":\"ean13\",\"type\":\"barcode\",\"value\":\"item.gtin\",\"width\":120,\"x\":2,\"y\":78}]}],\"width\":200}","digest":319822826873106158823660996491922236789,"width":200,"height":96,"rotation":0,"fonts":[],"pictures":[],"shows_one_item":true},"esl_types":["t"],"author":"admin","published_at":1799407307044331}');
INSERT INTO public.design VALUES (2, 'sale', 1, '{"id":"sale","version":1,"document":{"json":"{\"format\":1,\"height\":96,\"pages\":[{\"elements\":[{\"height\":30,\"size\":13,\"type\":\"text\",\"value\":\"item.name\",\"width\":196,\"x\":2,\"y\":2},{\"fill\":\"red\",\"height\":2,\"type\":\"rect\",\"width\":10,\"x\":0,\"y\":33},{\"height\":40,\"size\":36,\"type\":\"price\",\"value\":\"item.price\",\"width\":196,\"x\":2,\"y\":36},{\"height\":16,\"symbology\":\"ean13\",\"type\":\"barcode\",\"value\":\"item.gtin\",\"width\":120,\"x\":2,\"y\":78}]}],\"width\":200}","digest":339743494561189399599071975756208890450,"width":200,"height":96,"rotation":0,"fonts":[],"pictures":[],"shows_one_item":true},"esl_types":["t"],"author":"admin","published_at":1799407307079638}');
INSERT INTO public.esl VALUES (33554433, 1, 2, 'e1', 't', '{}', 1, NULL, 4294967295, NULL, false, false);
INSERT INTO public.esl VALUES (33554433, 3, 2, 'e3', 't', '{}', 3, NULL, 4294967295, NULL, false, false);
INSERT INTO public.esl VALUES (33554433, 2, 2, 'e2', 't', '{"department":"tea","asset":"cold","position":2,"aliases":["second"]}', 2, 'cold', 2, 'tea', false, false);
INSERT INTO public.esl_alias VALUES (33554433, 'second', 'e2');
INSERT INTO public.esl_status VALUES (33554433, 2, 13, 1, '\x9b92a473616c6501a473616c65c091930197a653747564696fccc86000c4103a69106fbb96c8a8ecc48dae3f7e9e8ec410838b9f7a200ce4ef91bbd5a05b3ed31990c090cfe753b7e6d3799b78cf000d742c51fa9c009090c0cedc52cc19', NULL, 'sale', 3786908400000000, '\x9601919a92c4103a69106fbb96c8a8ecc48dae3f7e9e8e0081a553686f777392c4103a69106fbb96c8a8ecc48dae3f7e9e8e00c0c0c0c0c093cf0006648d29598d9d94cf0006648d2958af7f92a653747564696fc4103a69106fbb96c8a8ecc48dae3f7e9e8e92a473616c65019192a3746561a4312e3939c2c0c0cf0006648d29598d9dc2c0c2', 0, NULL, NULL, NULL);
INSERT INTO public.esl_status VALUES (33554433, 3, 13, 1, '\x9b92a5706c61696e01c0c091930197a653747564696fccc86000c4102965f3746185c57b7bc0b445b535c137c41068042099fe10970e5a7b418117e0400690c090cfe753b7e6d3799b78cf000d742c51fa9c009090c0cedc52cc19', NULL, 'plain', 3786908400000000, '\x9601919a92c4102965f3746185c57b7bc0b445b535c1370081a553686f777392c4102965f3746185c57b7bc0b445b535c13700c0c0c0c0c093cf0006648d29598d9d94cf0006648d2958af7f92a653747564696fc4102965f3746185c57b7bc0b445b535c13792a5706c61696e019192a3746561a4312e3939c2c0c0cf0006648d29598d9dc2c0c2', 0, NULL, NULL, NULL);
INSERT INTO public.esl_status VALUES (33554433, 1, 19, 3, '\x9b92a5706c61696e01a764656661756c74c091930397a653747564696fccc86000c410ce07ee9f784b1b438ff1bafddf0c2dfcc4103456a352776e568222c23f1b0c1eb3bd90c090cf925e9db530c02033c09090c0cedc52cc19', NULL, 'plain', NULL, '\x9602919a92c410ce07ee9f784b1b438ff1bafddf0c2dfc0081a553686f777392c410ddae8e6f1b2c45db34108736b6b643e20092a6557267656e74cf0006648d295a177bc0c094cf0006648d295a177b92a653747564696fc410ce07ee9f784b1b438ff1bafddf0c2dfc92a5706c61696e019192a46d696c6ba4312e3439c093cf0006648d295a0c4594cf0006648d295999d692a653747564696fc410ddae8e6f1b2c45db34108736b6b643e292a5706c61696e019192a46d696c6ba4312e3339c2c0cf0006648d295a177bcf0006648d295a0c45c2c0c2', 1, 1799407307200379, NULL, NULL);
INSERT INTO public.gateway VALUES (33554433, 'admin', 1799407307117961);
INSERT INTO public.glass_time VALUES (2, 681, 33554433, 29990121, 4, 211, 70);
INSERT INTO public.image VALUES (33554433, 2, 0, '\x89504e470d0a1a0a0000000d49484452000000c80000006002030000002579d58e00000009504c5445ffffff000000ff0000c0c99db0000002e6494441547801edc003a0245996c6f1ff77ee8dc8cca7724b63ae6ddbb66ddbb66ddbb66d698c9e964aaf9e323322eef976b76a7aa6873b6bd52ff8570bfed5827fb5e05f2df8570bcebc35aa5cd6bdc36bf32f0b5eede7f10400e3affd36ffb2d0ee74e2f555df5e6f5fdf1acebcf699d7e65f10fc36e5b7d14ff033fa69188f8fc7f91704bcfd04a64c065efab75ffab7f91704fc34007a7b8033af7de6b5f91704afcd65fe3180b33f7df6a7f917848f03159a00fefaf85f1fe75f10fcc19bd3de1cfc7600872f7df8d2fc0b82b33fbdeb9f9acc8f4fb03bfef6f8dbfc0b827fb5e05f2df8570bfed5827fb5e05f2df8570bfed5827fb5e05f2df8570bfed5827fb5e05f2df8570bfed5827fb5e05f2d7ef447bf9b7f9de05f2ddef11ddf9b7f9de05f2df8570bfed5827fb5e0cc3b70c53bbc35a077786d2ed33bbc36cf5f74afcd151d1d709ad35c769ad33c7fc1fdde1a5e1bbd360280d7463c7fc1599ee9ec6f1f077e8cd706103ff6dbafcdf315e36f7399fcdbe7a08efc3400d59ce3f90b1ea002701ce0f88479fe8267aa1386e3bb4c5cb60bbfcdf315fcab050f20002a00bfcd0b123c5fdd6bbfc33bbc35cf5ff07c1d077679fe82fb55041ca7029ce5c77eecb779fe82679a00d8e55f16dc4faf7d1ae8786bfe05c1339933af0513ef30f12f08eef7db4c60d805e8788777e00508ee778e5de0a7f96d80e3605e80e07efeb1df318c3f5627e0ec6f9ffd715e80e05f2df8570b9ead4e00c77701380eafcdf3153cdb71005e1b80dd8a78fe82cbcebc366fcd6befa2d716bf0d3089d33c7fd1bd03eff0d600dd3bf0db70e6ed0d807987d7fe6d9eafe0d90cc0c465bf8d79fe82fbfd34e7c0bfcd4f73d939cef1fcc5f8633ff6633f0dbfcdf863bf0d9cfd3100c03ff6db3c7fc1bf5a70d96bf1a20bfed582cb265e74c1653fcd8b2ef8570bfed5827fb5e05f2df8570bfed5827fb5e05f2df8570bfed5827fb5e05f2df8570bfed5827fb5e05f2df8570bfed5827fb5e05f2df8570bfed5827fb5e05fed1f011fe091c14c04dcd80000000049454e44ae426082');
INSERT INTO public.image VALUES (33554433, 3, 0, '\x89504e470d0a1a0a0000000d49484452000000c80000006002030000002579d58e00000009504c5445ffffff000000ff0000c0c99db0000002e0494441547801edc003a0245996c6f1ff77ee8dc8cca7724b63ae6ddbb66ddbb66ddbb66d698c9e964aaf9e323322eef976b76a7aa6873b6bd52ff8570bfed5827fb5e05f2df8570bcebc35aa5cd6bdc36bf32f0b5eede7f10400e3affd36ffb2d0ee74e2f555df5e6f5fdf1acebcf699d7e65f10fc36e5b7d14ff033fa69188f8fc7f91704bcfd04a64c065efab75ffab7f91704fc34007a7b8033af7de6b5f91704afcd65fe3180b33f7df6a7f917848f03159a00fefaf85f1fe75f10fcc19bd3de1cfc7600872f7df8d2fc0b82b33fbdeb9f9acc8f4fb03bfef6f8dbfc0b827fb5e05f2df8570bfed5827fb5e05f2df8570bfed5827fb5e05f2df8570bfed5827fb5e05f2df8570bfed5827fb5e05f2d3e9b7fade05f2d3e9b7fade05f2df8570bfed5827fb5e0cc3b70c53bbc35a077786d2ed33bbc36cf5f74afcd151d1d709ad35c769ad33c7fc1fdde1a5e1bbd360280d7463c7fc1599ee9ec6f1f077e8cd706103ff6dbafcdf315e36f7399fcdbe7a08efc3400d59ce3f90b1ea002701ce0f88479fe8267aa1386e3bb4c5cb60bbfcdf315fcab050f20002a00bfcd0b123c5fdd6bbfc33bbc35cf5ff07c1d077679fe82fb55041ca7029ce5c77eecb779fe82679a00d8e55f16dc4faf7d1ae8786bfe05c1339933af0513ef30f12f08eef7db4c60d805e8788777e00508ee778e5de0a7f96d80e3605e80e07efeb1df318c3f5627e0ec6f9ffd715e80e05f2df8570b9ead4e00c77701380eafcdf3153cdb71005e1b80dd8a78fe82cbcebc366fcd6befa2d716bf0d3089d33c7fd1bd03eff0d600dd3bf0db70e6ed0d807987d7fe6d9eafe0d90cc0c465bf8d79fe82fbfd34e7c0bfcd4f73d939cef1fcc5f8633ff6633f0dbfcdf863bf0d9cfd3100c03ff6db3c7fc1bf5a70d96bf1a20bfed582cb265e74c1653fcd8b2ef8570bfed5827fb5e05f2df8570bfed5827fb5e05f2df8570bfed5827fb5e05f2df8570bfed5827fb5e05f2df8570bfed5827fb5e05f2df8570bfed5827fb5e05fed1f0141318fc1b717d34c0000000049454e44ae426082');
INSERT INTO public.image VALUES (33554433, 1, 0, '\x89504e470d0a1a0a0000000d49484452000000c80000006002030000002579d58e00000009504c5445ffffff000000ff0000c0c99db0000002f2494441547801edc003a0245996c6f1ff77ee8dc8cca7724b63ae6ddbb66ddbb66ddbb66d698c9e964aaf9e323322eef976b76a7aa6873b6bd52ff8570bfed5827fb5002a50b9e2f86bf32f099e43e55f1655bc36cf32f12f0bfed5a2a1df7e7bbd3ddd5b73e2addfbec26bf32f08ea6beb27eacfe0dfa7fcc24f807e9b7f41608c27b676990c14fe25e1d72e00746f0d005bfc4b82671a7f9ccb0ef897047ffee7a0ca41e5b2c6bf240098de8af6e65ce6d7e65f10ecee4ef68f4ffe6976274fbbbffddbfc0b827fb5e05f2df8570bfed5827fb5e05f2df8570bfed5827fb5e05f2df8570bfed5827fb5e05f2df8570bfed5827fb5e05f2d3e9b7fade05f2d3e9b7fade05f2df8570bfed5827fb5e0cc3bf04ceff0daa077786d2ed33bbc36cf5f74afcd039de634979de634cf5ff02c02f4da08005e1bf1fc056779a60ac08ff1da00e2c77efbb579be62fc6d1ea08efc3400d59ce3f90b9ee5f86f73d97180e313e6f90b9ee5b580e3bb4c5cb60bbfcdf315fcab05f7d3c4151580dfe605099eafeeb5dfe11dde9ae72fb85fdde5d98e03bb3c7fc1fd8eff36c0712ac0597eecc77e9be72f780ebbfccb82fbbd16001d6fcdbf2078264d0013ef30f12f089e836117a0e31dde81172078a6ba0bc04ff3db00c7c1bc00c1fdcebcc36b9f796dc61fab1370f6b7cffe382f40f0af16fcab05cf34fed88ffdf6d9df068eef02701c5e9be72b786eaf0dc06e453c7fc165675e9bcbf4dae2b70126719ae72fba77e01dde9a6739f3f606c0bcc36bff36cf57f0dc262efb6dccf3173c07ff363fcd65e738c7f317e38ffdd88ffd34fc3670f6b7e1ec8f0100feb1dfe6f90bfed582cb5e8b175df0af165c36f1a20b2efb695e74c1bf5af0af16fcab05ff6ac1bf5af0af1600afdf1d3ffdfa67bad73f7dfcb55fff0d5ee7f4e9b73ff1d66fd09da9afcff315fcab05ff6ac1bf5af0af16fcab05ff6ac1bf5af0af16fcab05ff6ac1bf5af0af16fcab05ff6ac1bf5a00fcfab87beed7cf8ebf7e6ef7b77ffdd77eebdcb91fbff8d3bf369e9d7e9de72bf857fb479d3294c1affebac70000000049454e44ae426082');
INSERT INTO public.item VALUES (33554433, 'tea', false, 1799407307101626, '', 'gruner tee', '{"fields":{"name":"Grüner Tee","price":"2.49","codes":["T-1"],"quantity":"80","unit":"g","properties":{"deposit":"0.25","origin":{"country":"LK"}},"offers":[{"id":"now","price":"1.99","properties":{"badge":"Sale"},"until":"2090-01-01T00:00:00"},{"id":"later","price":"1.49","from":"2091-01-01T00:00:00Z"}]},"set_at":{"codes":1799407307101626,"deposit":1799407307101626,"name":1799407307101626,"offers":1799407307101626,"origin":1799407307101626,"price":1799407307101626,"quantity":1799407307101626,"unit":1799407307101626},"prices":{"first":1799407307101626,"since":1799407307101626,"price":"1.99","checked_at":1799407307101626,"lows":[]}}');
INSERT INTO public.item VALUES (33554433, 'milk', false, 1799407307200379, '', 'whole milk', '{"fields":{"name":"Whole milk","price":"1.49","gtin":"2000417010010"},"set_at":{"gtin":1799407307088875,"name":1799407307088875,"price":1799407307200379},"prices":{"first":1799407307088875,"since":1799407307200379,"price":"1.49","checked_at":1799407307200379,"lows":[["1.29",1799407307168214],["1.39",1799407307200379]]}}');
INSERT INTO public.item VALUES (33554434, 'milk', false, 1799407307251892, '', '3', '{"fields":{"name":"3","price":"1.00"},"set_at":{"name":1799407307260883,"price":1799407307251892},"prices":{"first":1799407307251892,"since":1799407307251892,"price":"1.00","checked_at":1799407307321624,"lows":[]}}');
INSERT INTO public.item_code VALUES (33554433, '02000417010010', 'milk');
INSERT INTO public.item_code VALUES (33554433, 'T-1', 'tea');
INSERT INTO public.job VALUES (2, 4, NULL, '[{"kind":"SetItems","stores":["south"],"action":"EditItems","by":{"name":"admin","role":"Admin","stores":null,"operator":false},"dry_run":false,"as_of":1799407307263494,"digest":317517931888618819671045399262042814101},{"Chunks":1}]', false, 0, '{"total":1,"succeeded":0,"skipped":0,"failed":0,"changed":0}', 0, 0, 1799407307265025, NULL);
INSERT INTO public.job VALUES (2, 1, NULL, '[{"kind":"SetItems","stores":["south"],"action":"EditItems","by":{"name":"admin","role":"Admin","stores":null,"operator":false},"dry_run":false,"as_of":1799407307256897,"digest":41754033977848409362265429538200831672},{"Chunks":1}]', false, 2, '{"total":1,"succeeded":1,"skipped":0,"failed":0,"changed":1}', 1, 1, 1799407307257263, 1799407307266629);
INSERT INTO public.job VALUES (2, 5, NULL, '[{"kind":"SetItems","stores":["south"],"action":"EditItems","by":{"name":"admin","role":"Admin","stores":null,"operator":false},"dry_run":false,"as_of":1799407307267335,"digest":31836444696422610823704301568175122389},{"Chunks":1}]', false, 0, '{"total":1,"succeeded":0,"skipped":0,"failed":0,"changed":0}', 0, 0, 1799407307268025, NULL);
INSERT INTO public.job VALUES (2, 6, NULL, '[{"kind":"SetItems","stores":["south"],"action":"EditItems","by":{"name":"admin","role":"Admin","stores":null,"operator":false},"dry_run":false,"as_of":1799407307269805,"digest":300907415341359365660912321267874487821},{"Chunks":1}]', false, 0, '{"total":1,"succeeded":0,"skipped":0,"failed":0,"changed":0}', 0, 0, 1799407307270032, NULL);
INSERT INTO public.job VALUES (2, 7, NULL, '[{"kind":"SetItems","stores":["south"],"action":"EditItems","by":{"name":"admin","role":"Admin","stores":null,"operator":false},"dry_run":false,"as_of":1799407307271085,"digest":324294290312332124023474589827145367847},{"Chunks":1}]', false, 0, '{"total":1,"succeeded":0,"skipped":0,"failed":0,"changed":0}', 0, 0, 1799407307271375, NULL);
INSERT INTO public.job VALUES (2, 8, NULL, '[{"kind":"SetItems","stores":["south"],"action":"EditItems","by":{"name":"admin","role":"Admin","stores":null,"operator":false},"dry_run":false,"as_of":1799407307272086,"digest":184188458952922095576823003765851246382},{"Chunks":1}]', false, 0, '{"total":1,"succeeded":0,"skipped":0,"failed":0,"changed":0}', 0, 0, 1799407307272371, NULL);
INSERT INTO public.job VALUES (2, 9, NULL, '[{"kind":"SetItems","stores":["south"],"action":"EditItems","by":{"name":"admin","role":"Admin","stores":null,"operator":false},"dry_run":false,"as_of":1799407307273143,"digest":210941410514579157022972791678055614615},{"Chunks":1}]', false, 0, '{"total":1,"succeeded":0,"skipped":0,"failed":0,"changed":0}', 0, 0, 1799407307273702, NULL);
INSERT INTO public.job VALUES (2, 10, NULL, '[{"kind":"SetItems","stores":["south"],"action":"EditItems","by":{"name":"admin","role":"Admin","stores":null,"operator":false},"dry_run":false,"as_of":1799407307274708,"digest":464414416735819111820693822594643706},{"Chunks":1}]', false, 0, '{"total":1,"succeeded":0,"skipped":0,"failed":0,"changed":0}', 0, 0, 1799407307275103, NULL);
INSERT INTO public.job VALUES (2, 11, NULL, '[{"kind":"SetItems","stores":["south"],"action":"EditItems","by":{"name":"admin","role":"Admin","stores":null,"operator":false},"dry_run":false,"as_of":1799407307275815,"digest":234247204141408243755917063434291315227},{"Chunks":1}]', false, 0, '{"total":1,"succeeded":0,"skipped":0,"failed":0,"changed":0}', 0, 0, 1799407307276069, NULL);
INSERT INTO public.job VALUES (2, 12, NULL, '[{"kind":"SetItems","stores":["south"],"action":"EditItems","by":{"name":"admin","role":"Admin","stores":null,"operator":false},"dry_run":false,"as_of":1799407307277001,"digest":334291250073288398409005552303484938491},{"Chunks":1}]', false, 0, '{"total":1,"succeeded":0,"skipped":0,"failed":0,"changed":0}', 0, 0, 1799407307277418, NULL);
INSERT INTO public.job VALUES (2, 13, NULL, '[{"kind":"SetItems","stores":["south"],"action":"EditItems","by":{"name":"admin","role":"Admin","stores":null,"operator":false},"dry_run":false,"as_of":1799407307278332,"digest":319377785892714706331413225323889654594},{"Chunks":1}]', false, 0, '{"total":1,"succeeded":0,"skipped":0,"failed":0,"changed":0}', 0, 0, 1799407307278636, NULL);
INSERT INTO public.job VALUES (2, 14, NULL, '[{"kind":"SetItems","stores":["south"],"action":"EditItems","by":{"name":"admin","role":"Admin","stores":null,"operator":false},"dry_run":false,"as_of":1799407307279489,"digest":202272499436483538178421558160812987167},{"Chunks":1}]', false, 0, '{"total":1,"succeeded":0,"skipped":0,"failed":0,"changed":0}', 0, 0, 1799407307279754, NULL);
INSERT INTO public.job VALUES (2, 15, NULL, '[{"kind":"SetItems","stores":["south"],"action":"EditItems","by":{"name":"admin","role":"Admin","stores":null,"operator":false},"dry_run":false,"as_of":1799407307280812,"digest":113443123652779226514178221107009899391},{"Chunks":1}]', false, 0, '{"total":1,"succeeded":0,"skipped":0,"failed":0,"changed":0}', 0, 0, 1799407307281133, NULL);
INSERT INTO public.job VALUES (2, 16, NULL, '[{"kind":"SetItems","stores":["south"],"action":"EditItems","by":{"name":"admin","role":"Admin","stores":null,"operator":false},"dry_run":false,"as_of":1799407307281989,"digest":302585952899611180732236797516713949299},{"Chunks":1}]', false, 0, '{"total":1,"succeeded":0,"skipped":0,"failed":0,"changed":0}', 0, 0, 1799407307282203, NULL);
INSERT INTO public.job VALUES (2, 17, NULL, '[{"kind":"SetItems","stores":["south"],"action":"EditItems","by":{"name":"admin","role":"Admin","stores":null,"operator":false},"dry_run":false,"as_of":1799407307283118,"digest":53476343403280735511936582924328478921},{"Chunks":1}]', false, 0, '{"total":1,"succeeded":0,"skipped":0,"failed":0,"changed":0}', 0, 0, 1799407307283648, NULL);
INSERT INTO public.job VALUES (2, 18, NULL, '[{"kind":"SetItems","stores":["south"],"action":"EditItems","by":{"name":"admin","role":"Admin","stores":null,"operator":false},"dry_run":false,"as_of":1799407307284977,"digest":129673583999003866094908634230013766772},{"Chunks":1}]', false, 0, '{"total":1,"succeeded":0,"skipped":0,"failed":0,"changed":0}', 0, 0, 1799407307285264, NULL);
INSERT INTO public.job VALUES (2, 19, NULL, '[{"kind":"SetItems","stores":["south"],"action":"EditItems","by":{"name":"admin","role":"Admin","stores":null,"operator":false},"dry_run":false,"as_of":1799407307286155,"digest":319884644093424151254194665815807976230},{"Chunks":1}]', false, 0, '{"total":1,"succeeded":0,"skipped":0,"failed":0,"changed":0}', 0, 0, 1799407307286653, NULL);
INSERT INTO public.job VALUES (2, 20, NULL, '[{"kind":"SetItems","stores":["south"],"action":"EditItems","by":{"name":"admin","role":"Admin","stores":null,"operator":false},"dry_run":false,"as_of":1799407307287714,"digest":271445813345481785601210452337807906229},{"Chunks":1}]', false, 0, '{"total":1,"succeeded":0,"skipped":0,"failed":0,"changed":0}', 0, 0, 1799407307288026, NULL);
INSERT INTO public.job VALUES (2, 21, NULL, '[{"kind":"SetItems","stores":["south"],"action":"EditItems","by":{"name":"admin","role":"Admin","stores":null,"operator":false},"dry_run":false,"as_of":1799407307289051,"digest":293416071012612957177581435454306360116},{"Chunks":1}]', false, 0, '{"total":1,"succeeded":0,"skipped":0,"failed":0,"changed":0}', 0, 0, 1799407307289433, NULL);
INSERT INTO public.job VALUES (2, 22, NULL, '[{"kind":"SetItems","stores":["south"],"action":"EditItems","by":{"name":"admin","role":"Admin","stores":null,"operator":false},"dry_run":false,"as_of":1799407307290444,"digest":156475437189336662332492416348234751544},{"Chunks":1}]', false, 0, '{"total":1,"succeeded":0,"skipped":0,"failed":0,"changed":0}', 0, 0, 1799407307290692, NULL);
INSERT INTO public.job VALUES (2, 27, NULL, '[{"kind":"SetItems","stores":["south"],"action":"EditItems","by":{"name":"admin","role":"Admin","stores":null,"operator":false},"dry_run":false,"as_of":1799407307297392,"digest":288684861103598694516897163481979288370},{"Chunks":1}]', false, 0, '{"total":1,"succeeded":0,"skipped":0,"failed":0,"changed":0}', 0, 0, 1799407307297734, NULL);
INSERT INTO public.job VALUES (2, 32, NULL, '[{"kind":"SetItems","stores":["south"],"action":"EditItems","by":{"name":"admin","role":"Admin","stores":null,"operator":false},"dry_run":false,"as_of":1799407307303249,"digest":36388995994890962234530328640015333022},{"Chunks":1}]', false, 0, '{"total":1,"succeeded":0,"skipped":0,"failed":0,"changed":0}', 0, 0, 1799407307303608, NULL);
INSERT INTO public.job VALUES (2, 37, NULL, '[{"kind":"SetItems","stores":["south"],"action":"EditItems","by":{"name":"admin","role":"Admin","stores":null,"operator":false},"dry_run":false,"as_of":1799407307310049,"digest":223847422081776546336429422354207208829},{"Chunks":1}]', false, 0, '{"total":1,"succeeded":0,"skipped":0,"failed":0,"changed":0}', 0, 0, 1799407307310243, NULL);
INSERT INTO public.job VALUES (2, 23, NULL, '[{"kind":"SetItems","stores":["south"],"action":"EditItems","by":{"name":"admin","role":"Admin","stores":null,"operator":false},"dry_run":false,"as_of":1799407307291721,"digest":199439520096172038802837613626021564471},{"Chunks":1}]', false, 0, '{"total":1,"succeeded":0,"skipped":0,"failed":0,"changed":0}', 0, 0, 1799407307292017, NULL);
INSERT INTO public.job VALUES (2, 28, NULL, '[{"kind":"SetItems","stores":["south"],"action":"EditItems","by":{"name":"admin","role":"Admin","stores":null,"operator":false},"dry_run":false,"as_of":1799407307298632,"digest":255926038771158032377437670168368828556},{"Chunks":1}]', false, 0, '{"total":1,"succeeded":0,"skipped":0,"failed":0,"changed":0}', 0, 0, 1799407307298867, NULL);
INSERT INTO public.job VALUES (2, 33, NULL, '[{"kind":"SetItems","stores":["south"],"action":"EditItems","by":{"name":"admin","role":"Admin","stores":null,"operator":false},"dry_run":false,"as_of":1799407307304632,"digest":57015691460477908436729636190956542226},{"Chunks":1}]', false, 0, '{"total":1,"succeeded":0,"skipped":0,"failed":0,"changed":0}', 0, 0, 1799407307304921, NULL);
INSERT INTO public.job VALUES (2, 38, NULL, '[{"kind":"SetItems","stores":["south"],"action":"EditItems","by":{"name":"admin","role":"Admin","stores":null,"operator":false},"dry_run":false,"as_of":1799407307310979,"digest":153355312871415990459109351360724807203},{"Chunks":1}]', false, 0, '{"total":1,"succeeded":0,"skipped":0,"failed":0,"changed":0}', 0, 0, 1799407307311478, NULL);
INSERT INTO public.job VALUES (2, 24, NULL, '[{"kind":"SetItems","stores":["south"],"action":"EditItems","by":{"name":"admin","role":"Admin","stores":null,"operator":false},"dry_run":false,"as_of":1799407307293136,"digest":141277675369430917750352069784127015711},{"Chunks":1}]', false, 0, '{"total":1,"succeeded":0,"skipped":0,"failed":0,"changed":0}', 0, 0, 1799407307293351, NULL);
INSERT INTO public.job VALUES (2, 29, NULL, '[{"kind":"SetItems","stores":["south"],"action":"EditItems","by":{"name":"admin","role":"Admin","stores":null,"operator":false},"dry_run":false,"as_of":1799407307299579,"digest":168103406563261109843229592884416360252},{"Chunks":1}]', false, 0, '{"total":1,"succeeded":0,"skipped":0,"failed":0,"changed":0}', 0, 0, 1799407307299859, NULL);
INSERT INTO public.job VALUES (2, 34, NULL, '[{"kind":"SetItems","stores":["south"],"action":"EditItems","by":{"name":"admin","role":"Admin","stores":null,"operator":false},"dry_run":false,"as_of":1799407307305993,"digest":167703911334335361581036272425542167461},{"Chunks":1}]', false, 0, '{"total":1,"succeeded":0,"skipped":0,"failed":0,"changed":0}', 0, 0, 1799407307306387, NULL);
INSERT INTO public.job VALUES (2, 39, NULL, '[{"kind":"SetItems","stores":["south"],"action":"EditItems","by":{"name":"admin","role":"Admin","stores":null,"operator":false},"dry_run":false,"as_of":1799407307312439,"digest":90054294231407282032314222963459039850},{"Chunks":1}]', false, 0, '{"total":1,"succeeded":0,"skipped":0,"failed":0,"changed":0}', 0, 0, 1799407307313070, NULL);
INSERT INTO public.job VALUES (2, 25, NULL, '[{"kind":"SetItems","stores":["south"],"action":"EditItems","by":{"name":"admin","role":"Admin","stores":null,"operator":false},"dry_run":false,"as_of":1799407307294218,"digest":275499537912191062196537803281758691110},{"Chunks":1}]', false, 0, '{"total":1,"succeeded":0,"skipped":0,"failed":0,"changed":0}', 0, 0, 1799407307295010, NULL);
INSERT INTO public.job VALUES (2, 30, NULL, '[{"kind":"SetItems","stores":["south"],"action":"EditItems","by":{"name":"admin","role":"Admin","stores":null,"operator":false},"dry_run":false,"as_of":1799407307300886,"digest":40268844343719052496942486884289195435},{"Chunks":1}]', false, 0, '{"total":1,"succeeded":0,"skipped":0,"failed":0,"changed":0}', 0, 0, 1799407307301225, NULL);
INSERT INTO public.job VALUES (2, 35, NULL, '[{"kind":"SetItems","stores":["south"],"action":"EditItems","by":{"name":"admin","role":"Admin","stores":null,"operator":false},"dry_run":false,"as_of":1799407307307449,"digest":317781124459323554229957029888495976182},{"Chunks":1}]', false, 0, '{"total":1,"succeeded":0,"skipped":0,"failed":0,"changed":0}', 0, 0, 1799407307307880, NULL);
INSERT INTO public.job VALUES (2, 40, NULL, '[{"kind":"SetItems","stores":["south"],"action":"EditItems","by":{"name":"admin","role":"Admin","stores":null,"operator":false},"dry_run":false,"as_of":1799407307314072,"digest":84908141013198347603039536079398555655},{"Chunks":1}]', false, 0, '{"total":1,"succeeded":0,"skipped":0,"failed":0,"changed":0}', 0, 0, 1799407307314493, NULL);
INSERT INTO public.job VALUES (2, 26, NULL, '[{"kind":"SetItems","stores":["south"],"action":"EditItems","by":{"name":"admin","role":"Admin","stores":null,"operator":false},"dry_run":false,"as_of":1799407307296018,"digest":134909329665948178103771476814699023727},{"Chunks":1}]', false, 0, '{"total":1,"succeeded":0,"skipped":0,"failed":0,"changed":0}', 0, 0, 1799407307296333, NULL);
INSERT INTO public.job VALUES (2, 31, NULL, '[{"kind":"SetItems","stores":["south"],"action":"EditItems","by":{"name":"admin","role":"Admin","stores":null,"operator":false},"dry_run":false,"as_of":1799407307302212,"digest":150028020950529837989740145659325785397},{"Chunks":1}]', false, 0, '{"total":1,"succeeded":0,"skipped":0,"failed":0,"changed":0}', 0, 0, 1799407307302471, NULL);
INSERT INTO public.job VALUES (2, 36, NULL, '[{"kind":"SetItems","stores":["south"],"action":"EditItems","by":{"name":"admin","role":"Admin","stores":null,"operator":false},"dry_run":false,"as_of":1799407307308813,"digest":143484898947245435463743916332262933601},{"Chunks":1}]', false, 0, '{"total":1,"succeeded":0,"skipped":0,"failed":0,"changed":0}', 0, 0, 1799407307309154, NULL);
INSERT INTO public.job VALUES (2, 2, NULL, '[{"kind":"SetItems","stores":["south"],"action":"EditItems","by":{"name":"admin","role":"Admin","stores":null,"operator":false},"dry_run":false,"as_of":1799407307258759,"digest":177151888243069240656276774783417681997},{"Chunks":1}]', false, 2, '{"total":1,"succeeded":1,"skipped":0,"failed":0,"changed":1}', 1, 1, 1799407307259139, 1799407307317984);
INSERT INTO public.job VALUES (2, 3, NULL, '[{"kind":"SetItems","stores":["south"],"action":"EditItems","by":{"name":"admin","role":"Admin","stores":null,"operator":false},"dry_run":false,"as_of":1799407307260883,"digest":36354911392765602573871990097409708257},{"Chunks":1}]', false, 2, '{"total":1,"succeeded":1,"skipped":0,"failed":0,"changed":1}', 1, 1, 1799407307261617, 1799407307324623);
INSERT INTO public.job_chunk VALUES (2, 1, 0, '[{"Item":{"Set":{"patch":{"itemId":"milk","name":"1"},"force":false}}}]');
INSERT INTO public.job_chunk VALUES (2, 2, 0, '[{"Item":{"Set":{"patch":{"itemId":"milk","name":"2"},"force":false}}}]');
INSERT INTO public.job_chunk VALUES (2, 3, 0, '[{"Item":{"Set":{"patch":{"itemId":"milk","name":"3"},"force":false}}}]');
INSERT INTO public.job_chunk VALUES (2, 4, 0, '[{"Item":{"Set":{"patch":{"itemId":"milk","name":"4"},"force":false}}}]');
INSERT INTO public.job_chunk VALUES (2, 5, 0, '[{"Item":{"Set":{"patch":{"itemId":"milk","name":"5"},"force":false}}}]');
INSERT INTO public.job_chunk VALUES (2, 6, 0, '[{"Item":{"Set":{"patch":{"itemId":"milk","name":"6"},"force":false}}}]');
INSERT INTO public.job_chunk VALUES (2, 7, 0, '[{"Item":{"Set":{"patch":{"itemId":"milk","name":"7"},"force":false}}}]');
INSERT INTO public.job_chunk VALUES (2, 8, 0, '[{"Item":{"Set":{"patch":{"itemId":"milk","name":"8"},"force":false}}}]');
INSERT INTO public.job_chunk VALUES (2, 9, 0, '[{"Item":{"Set":{"patch":{"itemId":"milk","name":"9"},"force":false}}}]');
INSERT INTO public.job_chunk VALUES (2, 10, 0, '[{"Item":{"Set":{"patch":{"itemId":"milk","name":"10"},"force":false}}}]');
INSERT INTO public.job_chunk VALUES (2, 11, 0, '[{"Item":{"Set":{"patch":{"itemId":"milk","name":"11"},"force":false}}}]');
INSERT INTO public.job_chunk VALUES (2, 12, 0, '[{"Item":{"Set":{"patch":{"itemId":"milk","name":"12"},"force":false}}}]');
INSERT INTO public.job_chunk VALUES (2, 13, 0, '[{"Item":{"Set":{"patch":{"itemId":"milk","name":"13"},"force":false}}}]');
INSERT INTO public.job_chunk VALUES (2, 14, 0, '[{"Item":{"Set":{"patch":{"itemId":"milk","name":"14"},"force":false}}}]');
INSERT INTO public.job_chunk VALUES (2, 15, 0, '[{"Item":{"Set":{"patch":{"itemId":"milk","name":"15"},"force":false}}}]');
INSERT INTO public.job_chunk VALUES (2, 16, 0, '[{"Item":{"Set":{"patch":{"itemId":"milk","name":"16"},"force":false}}}]');
INSERT INTO public.job_chunk VALUES (2, 17, 0, '[{"Item":{"Set":{"patch":{"itemId":"milk","name":"17"},"force":false}}}]');
INSERT INTO public.job_chunk VALUES (2, 18, 0, '[{"Item":{"Set":{"patch":{"itemId":"milk","name":"18"},"force":false}}}]');
INSERT INTO public.job_chunk VALUES (2, 19, 0, '[{"Item":{"Set":{"patch":{"itemId":"milk","name":"19"},"force":false}}}]');
INSERT INTO public.job_chunk VALUES (2, 20, 0, '[{"Item":{"Set":{"patch":{"itemId":"milk","name":"20"},"force":false}}}]');
INSERT INTO public.job_chunk VALUES (2, 21, 0, '[{"Item":{"Set":{"patch":{"itemId":"milk","name":"21"},"force":false}}}]');
INSERT INTO public.job_chunk VALUES (2, 22, 0, '[{"Item":{"Set":{"patch":{"itemId":"milk","name":"22"},"force":false}}}]');
INSERT INTO public.job_chunk VALUES (2, 23, 0, '[{"Item":{"Set":{"patch":{"itemId":"milk","name":"23"},"force":false}}}]');
INSERT INTO public.job_chunk VALUES (2, 24, 0, '[{"Item":{"Set":{"patch":{"itemId":"milk","name":"24"},"force":false}}}]');
INSERT INTO public.job_chunk VALUES (2, 25, 0, '[{"Item":{"Set":{"patch":{"itemId":"milk","name":"25"},"force":false}}}]');
INSERT INTO public.job_chunk VALUES (2, 26, 0, '[{"Item":{"Set":{"patch":{"itemId":"milk","name":"26"},"force":false}}}]');
INSERT INTO public.job_chunk VALUES (2, 27, 0, '[{"Item":{"Set":{"patch":{"itemId":"milk","name":"27"},"force":false}}}]');
INSERT INTO public.job_chunk VALUES (2, 28, 0, '[{"Item":{"Set":{"patch":{"itemId":"milk","name":"28"},"force":false}}}]');
INSERT INTO public.job_chunk VALUES (2, 29, 0, '[{"Item":{"Set":{"patch":{"itemId":"milk","name":"29"},"force":false}}}]');
INSERT INTO public.job_chunk VALUES (2, 30, 0, '[{"Item":{"Set":{"patch":{"itemId":"milk","name":"30"},"force":false}}}]');
INSERT INTO public.job_chunk VALUES (2, 31, 0, '[{"Item":{"Set":{"patch":{"itemId":"milk","name":"31"},"force":false}}}]');
INSERT INTO public.job_chunk VALUES (2, 32, 0, '[{"Item":{"Set":{"patch":{"itemId":"milk","name":"32"},"force":false}}}]');
INSERT INTO public.job_chunk VALUES (2, 33, 0, '[{"Item":{"Set":{"patch":{"itemId":"milk","name":"33"},"force":false}}}]');
INSERT INTO public.job_chunk VALUES (2, 34, 0, '[{"Item":{"Set":{"patch":{"itemId":"milk","name":"34"},"force":false}}}]');
INSERT INTO public.job_chunk VALUES (2, 35, 0, '[{"Item":{"Set":{"patch":{"itemId":"milk","name":"35"},"force":false}}}]');
INSERT INTO public.job_chunk VALUES (2, 36, 0, '[{"Item":{"Set":{"patch":{"itemId":"milk","name":"36"},"force":false}}}]');
INSERT INTO public.job_chunk VALUES (2, 37, 0, '[{"Item":{"Set":{"patch":{"itemId":"milk","name":"37"},"force":false}}}]');
INSERT INTO public.job_chunk VALUES (2, 38, 0, '[{"Item":{"Set":{"patch":{"itemId":"milk","name":"38"},"force":false}}}]');
INSERT INTO public.job_chunk VALUES (2, 39, 0, '[{"Item":{"Set":{"patch":{"itemId":"milk","name":"39"},"force":false}}}]');
INSERT INTO public.job_chunk VALUES (2, 40, 0, '[{"Item":{"Set":{"patch":{"itemId":"milk","name":"40"},"force":false}}}]');
INSERT INTO public.job_step VALUES (2, 1, 0, 'south', NULL, '[{"Item":{"Restore":{"item_id":"milk","before":{"price":"1.00"},"after":{"name":"1","price":"1.00"},"set_before":{"price":1799407307251892}}}}]');
INSERT INTO public.job_step VALUES (2, 2, 0, 'south', NULL, '[{"Item":{"Restore":{"item_id":"milk","before":{"name":"1","price":"1.00"},"after":{"name":"2","price":"1.00"},"set_before":{"name":1799407307256897,"price":1799407307251892}}}}]');
INSERT INTO public.job_step VALUES (2, 3, 0, 'south', NULL, '[{"Item":{"Restore":{"item_id":"milk","before":{"name":"2","price":"1.00"},"after":{"name":"3","price":"1.00"},"set_before":{"name":1799407307258759,"price":1799407307251892}}}}]');
INSERT INTO public.library_part VALUES (2, 'EslType', 't', '{"id":"t","panel":{"width":200,"height":96,"colors":["white","black","red"]},"display_rotation":0,"pages":1}', NULL);
INSERT INTO public.library_part VALUES (2, 'Settings', '', '{"system":"Studio","merger_waits":true,"history_days":3660,"esl_quiet_seconds":21600,"gateway_quiet_seconds":600}', NULL);
INSERT INTO public.library_part VALUES (2, 'Draft', 'next', '{"id":"next","document":{"half":"done"},"esl_types":["t"],"author":"admin","saved_at":1799407307069397}', NULL);
INSERT INTO public.link VALUES (33554433, 1, 1, NULL, '{"items":[{"item_id":"milk","facings":1}],"status":"Active","system":"Studio","author":"admin","created_at":1799407307094533}');
INSERT INTO public.link VALUES (33554433, 2, 2, NULL, '{"items":[{"item_id":"tea","facings":3}],"status":"Active","system":"Studio","parameters":{"slogan":"New"},"author":"admin","created_at":1799407307108223}');
INSERT INTO public.link VALUES (33554433, 3, 3, 'plain', '{"items":[{"item_id":"tea","facings":1}],"status":"Active","system":"Studio","forced_design":"plain","author":"admin","created_at":1799407307108223}');
INSERT INTO public.link_change VALUES (33554433, 5, 1, 1, 1, 1799407307094533, false, '{"at":1799407307094533,"cause":{"by":"admin","reason":"Request","provenance":{}},"before":{"esl_type":"t"},"after":{"esl_type":"t","link":[1,{"items":[{"item_id":"milk","facings":1}],"status":"Active","system":"Studio","author":"admin","created_at":1799407307094533}]}}');
INSERT INTO public.link_change VALUES (33554433, 7, 1, 2, 2, 1799407307108223, false, '{"at":1799407307108223,"cause":{"by":"admin","reason":"Request","provenance":{}},"before":{"esl_type":"t"},"after":{"esl_type":"t","department":"tea","asset":"cold","position":2,"link":[2,{"items":[{"item_id":"tea","facings":3}],"status":"Active","system":"Studio","parameters":{"slogan":"New"},"author":"admin","created_at":1799407307108223}]}}');
INSERT INTO public.link_change VALUES (33554433, 7, 2, 3, 3, 1799407307108223, false, '{"at":1799407307108223,"cause":{"by":"admin","reason":"Request","provenance":{}},"before":{"esl_type":"t"},"after":{"esl_type":"t","link":[3,{"items":[{"item_id":"tea","facings":1}],"status":"Active","system":"Studio","forced_design":"plain","author":"admin","created_at":1799407307108223}]}}');
INSERT INTO public.link_item VALUES (33554433, 'milk', 1, 1);
INSERT INTO public.link_item VALUES (33554433, 'tea', 2, 2);
INSERT INTO public.link_item VALUES (33554433, 'tea', 3, 3);
INSERT INTO public.pack VALUES (2, 1, '{"version":1,"scenarios":[{"id":"default","condition":null,"designs":["plain"],"priority":0,"period":{"from":null,"until":null},"children":[]}],"author":"admin","published_at":1799407307049427}');
INSERT INTO public.pack VALUES (2, 2, '{"version":2,"scenarios":[{"id":"sale","condition":"has(item.badge)","designs":["sale"],"priority":1,"period":{"from":null,"until":null},"children":[]},{"id":"default","condition":null,"designs":["plain"],"priority":0,"period":{"from":null,"until":null},"children":[]}],"author":"admin","published_at":1799407307083974}');
INSERT INTO public.price_history VALUES (33554433, 1799407307088875, 'milk', '1.29', NULL);
INSERT INTO public.price_history VALUES (33554433, 1799407307101626, 'tea', '1.99', NULL);
INSERT INTO public.price_history VALUES (33554433, 1799407307168214, 'milk', '1.39', 1799407307088875);
INSERT INTO public.price_history VALUES (33554433, 1799407307200379, 'milk', '1.49', 1799407307168214);
INSERT INTO public.price_history VALUES (33554434, 1799407307251892, 'milk', '1.00', NULL);
INSERT INTO public.seaql_migrations VALUES ('m0001_tables', 1799407306);
INSERT INTO public.showing VALUES (33554433, 1799407307197509, 1, 0, 1799407307165085, '\x93cf0006648d29598d9d94cf0006648d29587a0592a653747564696fc41072a360d99e569e4bc56d05a5f9a0a6af92a5706c61696e019192a46d696c6ba4312e3239c2');
INSERT INTO public.store VALUES (33554433, 2, 's', '{"id":"s","name":"s","locale":"de-DE","currency":"EUR","time_zone":"Europe/Berlin","gateway":"Remote","groups":["north"],"rendering":{"system":null,"outside_renderers":[],"merger_waits":null,"merger_timeout_seconds":30},"radio":null}', false, 19, 3, 0, 1799407307034243, 0);
INSERT INTO public.store VALUES (33554434, 2, 'south', '{"id":"south","name":"south","locale":"de-DE","currency":"EUR","time_zone":"Europe/Berlin","gateway":"Simulator","groups":[],"rendering":{"system":null,"outside_renderers":[],"merger_waits":null,"merger_timeout_seconds":30},"radio":null}', true, 4, 0, 0, 1799407307249437, 0);
INSERT INTO public.tenant VALUES (1, 'default', 0, 0, 0, 90);
INSERT INTO public.tenant VALUES (2, 'chain', 1799407307084220, 40, 2, 3660);
ALTER TABLE ONLY public.api_key
    ADD CONSTRAINT api_key_pkey PRIMARY KEY (hash);
ALTER TABLE ONLY public.api_key
    ADD CONSTRAINT api_key_tenant_id_key UNIQUE (tenant, id);
ALTER TABLE ONLY public.asset
    ADD CONSTRAINT asset_pkey PRIMARY KEY (store, asset);
ALTER TABLE ONLY public.bridge_use
    ADD CONSTRAINT bridge_use_pkey PRIMARY KEY (tenant, bridge, is_write);
ALTER TABLE ONLY public.command
    ADD CONSTRAINT command_pkey PRIMARY KEY (store, kind, esl);
ALTER TABLE ONLY public.deployment
    ADD CONSTRAINT deployment_pkey PRIMARY KEY (one);
ALTER TABLE ONLY public.design
    ADD CONSTRAINT design_pkey PRIMARY KEY (tenant, id, version);
ALTER TABLE ONLY public.due
    ADD CONSTRAINT due_pkey PRIMARY KEY (store, esl);
ALTER TABLE ONLY public.esl_alias
    ADD CONSTRAINT esl_alias_pkey PRIMARY KEY (store, alias);
ALTER TABLE ONLY public.esl
    ADD CONSTRAINT esl_pkey PRIMARY KEY (store, esl);
ALTER TABLE ONLY public.esl_status
    ADD CONSTRAINT esl_status_pkey PRIMARY KEY (store, esl);
ALTER TABLE ONLY public.gateway
    ADD CONSTRAINT gateway_pkey PRIMARY KEY (store, gateway);
ALTER TABLE ONLY public.glass_time
    ADD CONSTRAINT glass_time_pkey PRIMARY KEY (tenant, minute_of_day, store);
ALTER TABLE ONLY public.image
    ADD CONSTRAINT image_pkey PRIMARY KEY (store, esl, slot);
ALTER TABLE ONLY public.item_code
    ADD CONSTRAINT item_code_pkey PRIMARY KEY (store, code, item_id);
ALTER TABLE ONLY public.item
    ADD CONSTRAINT item_pkey PRIMARY KEY (store, item_id);
ALTER TABLE ONLY public.job_chunk
    ADD CONSTRAINT job_chunk_pkey PRIMARY KEY (tenant, job, chunk);
ALTER TABLE ONLY public.job
    ADD CONSTRAINT job_pkey PRIMARY KEY (tenant, job);
ALTER TABLE ONLY public.job_step
    ADD CONSTRAINT job_step_pkey PRIMARY KEY (tenant, job, step);
ALTER TABLE ONLY public.library_part
    ADD CONSTRAINT library_part_pkey PRIMARY KEY (tenant, kind, id);
ALTER TABLE ONLY public.link_change
    ADD CONSTRAINT link_change_pkey PRIMARY KEY (store, stamp, place);
ALTER TABLE ONLY public.link_item
    ADD CONSTRAINT link_item_pkey PRIMARY KEY (store, item_id, esl);
ALTER TABLE ONLY public.link
    ADD CONSTRAINT link_pkey PRIMARY KEY (store, link);
ALTER TABLE ONLY public.notice
    ADD CONSTRAINT notice_pkey PRIMARY KEY (store, esl, subject);
ALTER TABLE ONLY public.pack
    ADD CONSTRAINT pack_pkey PRIMARY KEY (tenant, version);
ALTER TABLE ONLY public.past_link_item
    ADD CONSTRAINT past_link_item_pkey PRIMARY KEY (store, item_id, esl);
ALTER TABLE ONLY public.price_history
    ADD CONSTRAINT price_history_pkey PRIMARY KEY (store, since, item_id);
ALTER TABLE ONLY public.seaql_migrations
    ADD CONSTRAINT seaql_migrations_pkey PRIMARY KEY (version);
ALTER TABLE ONLY public.showing
    ADD CONSTRAINT showing_pkey PRIMARY KEY (store, until, esl, page);
ALTER TABLE ONLY public.store
    ADD CONSTRAINT store_pkey PRIMARY KEY (store);
ALTER TABLE ONLY public.store
    ADD CONSTRAINT store_tenant_id_key UNIQUE (tenant, id);
ALTER TABLE ONLY public.submission
    ADD CONSTRAINT submission_pkey PRIMARY KEY (store, esl, track, page);
ALTER TABLE ONLY public.tenant
    ADD CONSTRAINT tenant_id_key UNIQUE (id);
ALTER TABLE ONLY public.tenant
    ADD CONSTRAINT tenant_pkey PRIMARY KEY (tenant);
ALTER TABLE ONLY public.wide_change
    ADD CONSTRAINT wide_change_pkey PRIMARY KEY (tenant, last_store, esl_type);
CREATE INDEX asset_by_parent ON public.asset USING btree (store, parent) WHERE (parent IS NOT NULL);
CREATE INDEX due_urgent ON public.due USING btree (store, esl) WHERE (lane = 0);
CREATE INDEX esl_by_asset ON public.esl USING btree (store, asset, "position", esl) WHERE (asset IS NOT NULL);
CREATE UNIQUE INDEX esl_by_barcode ON public.esl USING btree (tenant, barcode) WHERE (NOT moved);
CREATE INDEX esl_moved ON public.esl USING btree (store, barcode) WHERE moved;
CREATE INDEX esl_status_by_problems ON public.esl_status USING btree (store, problems) WHERE (problems IS NOT NULL);
CREATE INDEX esl_status_by_refresh ON public.esl_status USING btree (refresh_at, store) WHERE (refresh_at IS NOT NULL);
CREATE INDEX esl_status_by_stamp ON public.esl_status USING btree (store, stamp, esl) WHERE (stamp > 0);
CREATE INDEX esl_status_by_tick ON public.esl_status USING btree (store, tick_at) WHERE (tick_at IS NOT NULL);
CREATE INDEX esl_status_by_turn ON public.esl_status USING btree (store, turn, esl, gateway) WHERE (turn IS NOT NULL);
CREATE INDEX esl_status_held ON public.esl_status USING btree (store, esl) WHERE (state = 3);
CREATE INDEX job_by_end ON public.job USING btree (ended_at, tenant);
CREATE UNIQUE INDEX job_by_request ON public.job USING btree (tenant, request_id) WHERE (request_id IS NOT NULL);
CREATE INDEX job_step_with_failures ON public.job_step USING btree (tenant, job, step) WHERE (failures IS NOT NULL);
CREATE INDEX link_change_by_link ON public.link_change USING btree (store, link, stamp, place) WHERE (link > 0);
CREATE INDEX link_item_in_chain ON public.link_item USING btree (item_id, store, esl) WHERE (link > 0);
CREATE INDEX notice_by_stamp ON public.notice USING btree (store, subject, stamp, esl) WHERE (stamp > 0);
