//! The OpenEPaperLink gateway, against a mock access point.
