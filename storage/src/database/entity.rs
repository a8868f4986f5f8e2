//! Runs SeaORM's queries on our own connections, so that entities share transactions with hand-written statements.

use sea_orm::sea_query::{ColumnType, Value, Values};
use sea_orm::{
    ActiveModelTrait, ColumnTrait, DbBackend, EntityTrait, IdenStatic, Iterable, QueryTrait, Select, TryIntoModel,
};
use shelfgraph_migrations::Dialect;

use super::Connection;
use super::parameter::Param;
use super::row::{Cell, FromCell, FromRow, RawRow};
use super::statement::{Statement, StatementBuilder};
use crate::{Error, Result};

impl Connection {
    pub async fn models<E>(&self, select: Select<E>) -> Result<Vec<E::Model>>
    where
        E: EntityTrait,
        E::ActiveModel: TryIntoModel<E::Model>,
    {
        let names = Vec::from_iter(E::Column::iter().map(|column| Some(column.as_str())));
        let statement = self.built::<()>(select)?;
        self.read_rows(statement, &names, read_model::<E>).await
    }

    pub async fn model<E>(&self, select: Select<E>) -> Result<Option<E::Model>>
    where
        E: EntityTrait,
        E::ActiveModel: TryIntoModel<E::Model>,
    {
        Ok(self.models(select).await?.into_iter().next())
    }

    /// Runs a query that selects or returns only some of an entity's columns.
    pub async fn selected<Row: FromRow>(&self, query: impl QueryTrait) -> Result<Vec<Row>> {
        self.fetch_all(self.built(query)?).await
    }

    /// Runs an insert, an update or a delete, and returns the number of rows written.
    pub async fn change(&self, query: impl QueryTrait) -> Result<u64> {
        self.execute(self.built::<()>(query)?).await
    }

    fn built<Row>(&self, query: impl QueryTrait) -> Result<Statement<Row>> {
        let built = query.build(match self.dialect() {
            Dialect::Sqlite => DbBackend::Sqlite,
            Dialect::Postgres => DbBackend::Postgres,
        });
        let Values(values) = built.values.unwrap_or(Values(Vec::new()));
        let mut statement = StatementBuilder::default().finish(built.sql);
        statement.params = values.into_iter().map(param).collect::<Result<_>>()?;
        Ok(statement)
    }
}

fn param(value: Value) -> Result<Param> {
    Ok(match value {
        Value::Bool(truth) => Param::Boolean(truth),
        Value::Int(number) => Param::Integer(number.map(i64::from)),
        Value::BigInt(number) => Param::Integer(number),
        Value::BigUnsigned(number) => Param::Integer(number.map(|number| number.try_into().unwrap_or(i64::MAX))),
        Value::String(text) => Param::Text(text),
        Value::Bytes(bytes) => Param::Bytes(bytes),
        other => return Err(Error::Failed(format!("no column holds a value such as {other:?}").into())),
    })
}

fn read_model<E>(row: RawRow, positions: &[usize]) -> Result<E::Model>
where
    E: EntityTrait,
    E::ActiveModel: TryIntoModel<E::Model>,
{
    let mut model = <E::ActiveModel as ActiveModelTrait>::default();
    for (column, &position) in E::Column::iter().zip(positions) {
        let cell = Cell { row, position };
        let value = match column.def().get_column_type() {
            ColumnType::BigInteger => i64::from_cell(cell)?.into(),
            ColumnType::Boolean => bool::from_cell(cell)?.into(),
            ColumnType::Blob | ColumnType::VarBinary(_) => Vec::<u8>::from_cell(cell)?.into(),
            _ => String::from_cell(cell)?.into(),
        };
        model.try_set(column, value).map_err(Error::unreadable)?;
    }
    model.try_into_model().map_err(Error::unreadable)
}
