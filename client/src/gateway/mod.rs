//! The gateway between a server and an OpenEPaperLink access point.
