//! The descriptions of the fields and arguments that mean the same wherever they appear.
//!
//! A field's own doc comment, or an argument's own `desc`, replaces the description that is given here.

use std::borrow::Cow;

use async_graphql::registry::{MetaType, Registry};
use async_graphql::{InputType, InputValueError, InputValueResult, Value};

fn shared_description(name: &str) -> Option<&'static str> {
    Some(match name {
        "first" => "The largest number of entries to return. The default is 100, and the maximum is 1,000.",
        "after" => "The `endCursor` of the previous result page. Leave it out for the first page.",
        "nodes" => "The entries on this result page.",
        "pageInfo" => "Says whether another result page follows, and how to get it.",
        "totalCount" => "The number of entries on all result pages together.",
        "cursor" => "The position of this event. Give it as `after` to continue the subscription from here.",
        "userErrors" => "The mistakes in the request that the caller can correct. Empty if there were none.",
        "store" => "The store that this record belongs to.",
        "storeId" => "The id of the store, as it was given to `storeSet`.",
        "itemId" => "Your own id for the item, such as its article number. It is unique within a store.",
        "assetId" => "Your own id for the asset, such as a shelf number. It is unique within a store.",
        "barcode" => "The id that is printed on the ESL. It is not the barcode of a product.",
        "eslId" => "The ESL's barcode, which is the id that is printed on the device.",
        "eslTypeId" => "The id of the ESL's type, which gives the screen's size and colours.",
        "esl" => "The ESL, as it is now.",
        "page" => "Which of the ESL's images this is. Pages count from 0, and an ESL normally shows page 0.",
        "width" => "The width in pixels.",
        "height" => "The height in pixels.",
        "document" => "The layout, as JSON in the design format. The query `designSchema` describes that format.",
        "requestId" => {
            "An id that you choose, so that it is safe to send the request again. The same request with the same id \
             returns the first job, and starts no second job."
        }
        "dryRun" => "Makes the job count its rows and report failures, but change nothing.",
        "leaseSeconds" => "How long the frames stay reserved for this gateway, counted from now.",
        "origin" => "A name for the program that writes. It can give this as `exceptOrigin` to skip its own changes.",
        "exceptOrigin" => "Leaves out the changes that were written with this `origin`.",
        "slaTimestamp" => {
            "When the change was first made. The server keeps this time until the receipt, to measure how long the \
             change took to reach the screen."
        }
        _ => return None,
    })
}

/// This is not a real input type. Registering a type is the only way in which async-graphql lets us edit the finished
/// schema.
pub struct SharedDescriptions;

impl InputType for SharedDescriptions {
    type RawValueType = Self;

    fn type_name() -> Cow<'static, str> {
        "SharedDescriptions".into()
    }

    fn create_type_info(registry: &mut Registry) -> String {
        let describe = |name: &str, description: &mut Option<String>| {
            *description = description.take().or_else(|| shared_description(name).map(str::to_owned));
        };
        for each in registry.types.values_mut() {
            match each {
                MetaType::Object { name, description, fields, .. } => {
                    if let Some(entry) = name.strip_suffix("Connection") {
                        *description = Some(format!("One result page of a list of `{entry}` objects."));
                    }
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
                    *description = Some("A text that identifies one record, such as a store or an item.".into())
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
