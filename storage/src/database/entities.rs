//! The tables that describe the database as a whole.

/// This table has one row.
pub(crate) mod deployment {
    use sea_orm::entity::prelude::*;

    #[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
    #[sea_orm(table_name = "deployment")]
    pub struct Model {
        #[sea_orm(primary_key, auto_increment = false)]
        pub one: i64,
        /// The name separates the deployments that share one Redis.
        pub name: String,
        pub secret: String,
        /// The database is an old copy, and no server has recovered from that yet.
        pub restored: bool,
        pub copied_at: Option<i64>,
        pub last_tenant: i64,
        /// While `restored` is set, this says that the keys are on hold already.
        pub keys_held: bool,
        /// The time of the first start after the last restore.
        pub restored_at: Option<i64>,
    }

    #[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
    pub enum Relation {}

    impl ActiveModelBehavior for ActiveModel {}
}

/// The migrations that have run. Format 1 used SeaORM's migrator, which chose the name and the columns.
pub(crate) mod seaql_migrations {
    use sea_orm::entity::prelude::*;

    #[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
    #[sea_orm(table_name = "seaql_migrations")]
    pub struct Model {
        #[sea_orm(primary_key, auto_increment = false)]
        pub version: String,
        /// When the migration ran, in seconds since 1970.
        pub applied_at: i64,
    }

    #[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
    pub enum Relation {}

    impl ActiveModelBehavior for ActiveModel {}
}
