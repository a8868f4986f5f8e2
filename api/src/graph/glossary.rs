//! Describes, in one place, the fields and arguments that mean the same wherever they stand.

use std::borrow::Cow;

use async_graphql::registry::{MetaType, Registry};
use async_graphql::{InputType, InputValueError, InputValueResult, Value};

fn meaning(name: &str) -> Option<&'static str> {
    Some(match name {
        "first" => "How many to give: 100 if left out, and at most 1,000.",
        "after" => "The cursor to go on from.",
        "nodes" => "This page's entries.",
        "pageInfo" => "How to get the next page.",
        "totalCount" => "How many there are on all pages together.",
        "cursor" => "Give it as `after` to go on from this event.",
        "userErrors" => "The caller's mistakes. Empty if there were none.",
        "input" => "What is asked for.",
        "id" => "Unique within its type and the tenant.",
        "store" => "The store that it belongs to.",
        "storeId" => "The id of a store.",
        "storeIds" => "The ids of stores.",
        "itemId" => "The store's own id of an item.",
        "itemIds" => "The stores' own ids of items.",
        "assetId" => "The store's own id of an asset.",
        "assetIds" => "The store's own ids of assets.",
        "barcode" | "eslId" => "The id that is printed on an ESL.",
        "barcodes" => "The ids that are printed on the ESLs.",
        "eslTypeId" => "The id of an ESL type.",
        "eslTypeIds" => "The ids of the ESL types that it is for.",
        "eslTypes" => "The ESL types that it is for.",
        "esl" => "The ESL, as it is now.",
        "page" => "The number of a page of the ESL, counting from 0.",
        "width" => "In pixels, across.",
        "height" => "In pixels, down.",
        "png" => "A PNG in base64.",
        "document" => "A document in the design format.",
        "version" => "Counts from 1.",
        "author" => "The name of the key that made it.",
        "createdAt" => "When it was made.",
        "publishedAt" => "When it was published.",
        "requestId" => "Of the caller's choosing. The same request sent again with it gives the first one's job.",
        "dryRun" => "Reports what would happen, and changes nothing.",
        "code" => "A stable name for the cause.",
        "message" => "The cause and the cure, for a person.",
        "gatewayId" => "A gateway's name for itself, where a store has several.",
        "leaseSeconds" => "How long the lease is to last, from now.",
        "origin" => "A writer's name for itself, by which it can ask not to hear of its own writes.",
        "exceptOrigin" => "Leaves out the changes that a writer of this name has made.",
        "slaTimestamp" => "When the change was first made. It is carried through to the receipt.",
        _ => return None,
    })
}

/// No type at all: registering it is the library's one way to the finished schema.
pub struct Glossary;

impl InputType for Glossary {
    type RawValueType = Self;

    fn type_name() -> Cow<'static, str> {
        "Glossary".into()
    }

    fn create_type_info(registry: &mut Registry) -> String {
        let describe = |name: &str, description: &mut Option<String>| {
            *description = description.take().or_else(|| meaning(name).map(str::to_owned));
        };
        for each in registry.types.values_mut() {
            match each {
                MetaType::Object { name, description, fields, .. } => {
                    let payload = name.ends_with("Payload").then_some("What a mutation answers.");
                    let page = name.ends_with("Connection").then_some("One page of a list.");
                    *description = description.take().or(payload.or(page).map(str::to_owned));
                    for field in fields.values_mut() {
                        describe(&field.name, &mut field.description);
                        field
                            .args
                            .values_mut()
                            .for_each(|argument| describe(&argument.name, &mut argument.description));
                    }
                }
                MetaType::InputObject { input_fields, .. } => {
                    input_fields.values_mut().for_each(|field| describe(&field.name, &mut field.description));
                }
                MetaType::Scalar { name, description, .. } if name == "ID" => {
                    *description = Some("A name for one thing.".into())
                }
                _ => {}
            }
        }
        Self::qualified_type_name()
    }

    fn parse(_: Option<Value>) -> InputValueResult<Self> {
        Err(InputValueError::custom("it is no argument's type"))
    }

    fn to_value(&self) -> Value {
        Value::Null
    }

    fn as_raw_value(&self) -> Option<&Self> {
        None
    }
}
