//! A table's columns and how each is coded, as Python passes them in, and their types in a file's footer.

use polars_parquet_format::{
    ConvertedType, FieldRepetitionType as Repetition, IntType, LogicalType, SchemaElement, TimeType, TimeUnit, Type,
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Text,
    Binary,
    Bool,
    UInt8,
    UInt16,
    UInt32,
    UInt64,
    Int32,
    Float,
    Time,
}

/// Gives each kind its name in Arrow.
const KINDS: [(Kind, &str); 10] = [
    (Kind::Text, "string"),
    (Kind::Binary, "binary"),
    (Kind::Bool, "bool"),
    (Kind::UInt8, "uint8"),
    (Kind::UInt16, "uint16"),
    (Kind::UInt32, "uint32"),
    (Kind::UInt64, "uint64"),
    (Kind::Int32, "int32"),
    (Kind::Float, "double"),
    (Kind::Time, "time32[ms]"),
];

impl Kind {
    pub fn named(name: &str) -> Option<Kind> {
        KINDS.iter().find(|kind| kind.1 == name).map(|kind| kind.0)
    }

    pub fn name(self) -> &'static str {
        KINDS[self as usize].1
    }

    /// Returns the kind of a column in a footer, if it is one of these.
    pub fn of(element: &SchemaElement) -> Option<Kind> {
        let fits = |kind: &Kind| element.type_ == Some(kind.physical()) && element.logical_type == kind.logical().0;
        KINDS.iter().map(|kind| kind.0).find(fits)
    }

    pub fn physical(self) -> Type {
        match self {
            Kind::Text | Kind::Binary => Type::BYTE_ARRAY,
            Kind::Bool => Type::BOOLEAN,
            Kind::UInt64 => Type::INT64,
            Kind::Float => Type::DOUBLE,
            _ => Type::INT32,
        }
    }

    pub fn is_bytes(self) -> bool {
        matches!(self, Kind::Text | Kind::Binary)
    }

    /// Returns the bits that a number takes in the plain encoding.
    pub fn bits(self) -> u32 {
        match self {
            Kind::Bool => 1,
            Kind::UInt64 | Kind::Float => 64,
            _ => 32,
        }
    }

    fn logical(self) -> (Option<LogicalType>, Option<ConvertedType>) {
        let unsigned = |bit_width, converted| {
            (Some(LogicalType::INTEGER(IntType { bit_width, is_signed: false })), Some(converted))
        };
        match self {
            Kind::Text => (Some(LogicalType::STRING(Default::default())), Some(ConvertedType::UTF8)),
            Kind::UInt8 => unsigned(8, ConvertedType::UINT_8),
            Kind::UInt16 => unsigned(16, ConvertedType::UINT_16),
            Kind::UInt32 => unsigned(32, ConvertedType::UINT_32),
            Kind::UInt64 => unsigned(64, ConvertedType::UINT_64),
            Kind::Time => {
                let unit = TimeUnit::MILLIS(Default::default());
                (Some(LogicalType::TIME(TimeType { is_adjusted_to_u_t_c: false, unit })), None)
            }
            Kind::Binary | Kind::Bool | Kind::Int32 | Kind::Float => (None, None),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Encoding {
    Plain,
    /// Numbers are stored as differences. Texts are stored end to end, after their lengths.
    Delta,
    Dictionary,
    /// For ascending keys. They are stored as differences, unless most repeat, when zstd does better.
    Sorted,
}

#[derive(Clone, Debug)]
pub struct Field {
    pub name: String,
    pub kind: Kind,
    /// A list may be null, and so may its elements.
    pub is_list: bool,
    pub required: bool,
    pub encoding: Encoding,
    pub zstd: bool,
    /// Without this, a row group has one page.
    pub page_rows: Option<usize>,
    pub statistics: bool,
}

impl Field {
    /// Returns the definition level of a value that is there.
    pub fn max_level(&self) -> u8 {
        if self.is_list { 3 } else { u8::from(!self.required) }
    }

    /// Returns the field's entries in a footer's schema, of which the last is the column of values.
    pub fn elements(&self) -> Vec<SchemaElement> {
        let (logical_type, converted_type) = self.kind.logical();
        let repetition = if self.required { Repetition::REQUIRED } else { Repetition::OPTIONAL };
        let leaf = |name| SchemaElement {
            type_: Some(self.kind.physical()),
            num_children: None,
            logical_type,
            converted_type,
            ..group(name, Some(repetition), 0)
        };
        if !self.is_list {
            return vec![leaf(&self.name)];
        }
        let list = SchemaElement {
            logical_type: Some(LogicalType::LIST(Default::default())),
            converted_type: Some(ConvertedType::LIST),
            ..group(&self.name, Some(repetition), 1)
        };
        vec![list, group("list", Some(Repetition::REPEATED), 1), leaf("element")]
    }
}

pub fn group(name: &str, repetition_type: Option<Repetition>, children: usize) -> SchemaElement {
    let children = Some(children as i32);
    SchemaElement::new(None, None, repetition_type, name.to_owned(), children, None, None, None, None, None)
}

#[derive(Clone, Debug)]
pub struct Layout {
    pub fields: Vec<Field>,
    pub group_rows: usize,
}
