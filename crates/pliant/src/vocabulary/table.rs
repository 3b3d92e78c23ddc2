//! Tables of settings. One definition gives the struct, its builder, its reader and its reference.

use std::path::Path;

use super::{Form, Paths, Rule, Setting, Value};
use crate::{Error, Result};

/// The description of one key.
#[derive(Clone, Debug)]
pub(crate) struct Key {
    pub name: &'static str,
    pub doc: &'static str,
    pub rule: Rule,
    pub form: Form,
    pub required: bool,
}

impl Key {
    /// The key that a field is written as.
    pub fn name_of(field: &'static str) -> &'static str {
        field.trim_start_matches("r#")
    }

    pub fn new<T: Setting>(field: &'static str, doc: &'static str, rule: Rule) -> Self {
        Self {
            name: Self::name_of(field),
            doc: doc.trim(),
            rule,
            form: T::form(),
            required: false,
        }
    }

    pub fn is_animated(&self) -> bool {
        matches!(self.form, Form::Animated(_) | Form::Mapped(_))
    }

    pub fn required(mut self) -> Self {
        self.required = true;
        self
    }

    pub fn read_optional<T: Setting>(
        table: &Value,
        field: &'static str,
        rule: &Rule,
    ) -> Result<Option<T>> {
        let name = Self::name_of(field);
        let read = |value| T::read(value, rule).map_err(|error| error.under(name));
        table.get(name).map(read).transpose()
    }

    pub fn read_required<T: Setting>(table: &Value, field: &'static str, rule: &Rule) -> Result<T> {
        Self::read_optional(table, field, rule)?
            .ok_or_else(|| Error::scene(format!("`{}` is missing", Self::name_of(field))))
    }

    pub fn check<T: Setting>(value: Option<&T>, field: &'static str, rule: &Rule) -> Result<()> {
        let checked = value.map_or(Ok(()), |value| value.check(rule));
        checked.map_err(|error| error.under(Self::name_of(field)))
    }
}

/// A struct whose fields are keys. Implemented by [`table!`].
pub(crate) trait Table: Sized {
    fn keys() -> Vec<Key>;
    /// Keys that are reserved for features which this version lacks.
    fn reserved() -> Vec<&'static str>;
    /// Reads the known keys, and passes over the others.
    fn read_keys(table: &Value) -> Result<Self>;
    /// Checks each key on its own.
    fn check_keys(&self) -> Result<()>;
    /// The keys that are given.
    fn write_keys(&self, paths: Paths) -> Vec<(String, Value)>;
    /// Makes the relative paths in each key start from `folder`.
    fn resolve_keys(&mut self, folder: &Path);

    /// The description of the key `name`, or the reason why there is none.
    fn key(name: &str) -> Result<Key> {
        let keys = Self::keys();
        let names: Vec<&str> = keys.iter().map(|key| key.name).collect();
        let error = || match Self::reserved().contains(&name) {
            true => Error::unsupported(name).with_remedy("leave it out"),
            false => Error::unknown("key", name, &names),
        };
        (keys.into_iter().find(|key| key.name == name)).ok_or_else(|| error().under(name))
    }

    /// Reads a table that has no other keys than these.
    fn read_table(table: &Value) -> Result<Self> {
        let entries = table.entries()?;
        for (index, (name, _)) in entries.iter().enumerate() {
            Self::key(name)?;
            if entries[..index].iter().any(|earlier| earlier.0 == *name) {
                return Err(Error::scene("is given twice").under(name));
            }
        }
        Self::read_keys(table)
    }

    /// Reads and checks a value for one key.
    fn read_key<T: Setting>(name: &str, value: &Value) -> Result<T> {
        T::read_checked(value, &Self::key(name)?.rule).map_err(|error| error.under(name))
    }
}

/// Defines a struct of keys, and implements [`Table`] for it.
///
/// `struct Name: Shared` adds the keys of another table, all optional, in the field `shared`.
/// With `checked by method`, the struct is also a [`Setting`] whose keys are checked together by
/// that method; `checked by check_keys` asks for no more than each key's own check.
macro_rules! table {
    (
        $(#[$attribute:meta])*
        $visibility:vis struct $name:ident $(: $shared:ident)? $(, checked by $check:ident)?;
        required { $($(#[doc = $needed_doc:literal])+ $needed:ident: $needed_type:ty = $needed_rule:expr,)* }
        optional { $($(#[doc = $doc:literal])+ $field:ident: $type:ty = $rule:expr,)* }
        reserved [$($reserved:literal),*]
    ) => {
        $(#[$attribute])*
        #[derive(Clone, Debug, PartialEq)]
        #[non_exhaustive]
        $visibility struct $name {
            $(pub(crate) $needed: $needed_type,)*
            $(pub(crate) $field: Option<$type>,)*
            $(pub(crate) shared: $shared,)?
        }

        #[allow(unused_imports, reason = "a table may have no keys of its own")]
        impl $crate::vocabulary::Table for $name {
            fn keys() -> Vec<$crate::vocabulary::Key> {
                use $crate::vocabulary::Key;
                let own = vec![
                    $(Key::new::<$needed_type>(
                        stringify!($needed), concat!($($needed_doc),+), $needed_rule,
                    ).required(),)*
                    $(Key::new::<$type>(stringify!($field), concat!($($doc),+), $rule),)*
                ];
                [own $(, $shared::keys())?].concat()
            }

            fn reserved() -> Vec<&'static str> {
                [vec![$($reserved),*] $(, $shared::reserved())?].concat()
            }

            fn read_keys(table: &$crate::Value) -> $crate::Result<Self> {
                use $crate::vocabulary::Key;
                Ok(Self {
                    $($needed: Key::read_required(table, stringify!($needed), &$needed_rule)?,)*
                    $($field: Key::read_optional(table, stringify!($field), &$rule)?,)*
                    $(shared: $shared::read_keys(table)?,)?
                })
            }

            fn check_keys(&self) -> $crate::Result<()> {
                use $crate::vocabulary::Key;
                $(Key::check(Some(&self.$needed), stringify!($needed), &$needed_rule)?;)*
                $(Key::check(self.$field.as_ref(), stringify!($field), &$rule)?;)*
                $($shared::check_keys(&self.shared)?;)?
                Ok(())
            }

            fn write_keys(&self, paths: $crate::vocabulary::Paths) -> Vec<(String, $crate::Value)> {
                use $crate::vocabulary::{Key, Setting};
                let own = [
                    $((stringify!($needed), Some(Setting::write(&self.$needed, paths))),)*
                    $((stringify!($field), self.$field.as_ref().map(|own| Setting::write(own, paths))),)*
                ];
                let given = |(field, value): (_, Option<_>)| Some((Key::name_of(field).into(), value?));
                let entries = own.into_iter().filter_map(given);
                entries$(.chain($shared::write_keys(&self.shared, paths)))?.collect()
            }

            fn resolve_keys(&mut self, folder: &std::path::Path) {
                use $crate::vocabulary::Setting;
                $(Setting::resolve(&mut self.$needed, folder);)*
                $(self.$field.iter_mut().for_each(|own| Setting::resolve(own, folder));)*
                $($shared::resolve_keys(&mut self.shared, folder);)?
            }
        }

        $(impl $crate::vocabulary::Setting for $name {
            fn read(value: &$crate::Value, _: &$crate::vocabulary::Rule) -> $crate::Result<Self> {
                <Self as $crate::vocabulary::Table>::read_table(value)
            }

            fn check(&self, _: &$crate::vocabulary::Rule) -> $crate::Result<()> {
                use $crate::vocabulary::Table;
                self.check_keys()?;
                self.$check()
            }

            fn resolve(&mut self, folder: &std::path::Path) {
                $crate::vocabulary::Table::resolve_keys(self, folder);
            }

            fn write(&self, paths: $crate::vocabulary::Paths) -> $crate::Value {
                $crate::Value::Table($crate::vocabulary::Table::write_keys(self, paths))
            }

            fn form() -> $crate::vocabulary::Form {
                $crate::vocabulary::Form::Table(<Self as $crate::vocabulary::Table>::keys())
            }
        })?
    };
}

/// Gives `$owner` a builder method for each key, which is stored in itself or in `shared`.
macro_rules! setters {
    ($owner:ident { $($(#[doc = $doc:literal])+ $field:ident: $type:ty = $rule:expr,)* }) => {
        impl $owner {$(
            $(#[doc = $doc])+
            #[must_use]
            pub fn $field(mut self, $field: impl Into<$type>) -> Self {
                self.$field = Some($field.into());
                self
            }
        )*}
    };
    ($owner:ident.shared { $($(#[doc = $doc:literal])+ $field:ident: $type:ty = $rule:expr,)* }) => {
        impl $owner {$(
            $(#[doc = $doc])+
            #[must_use]
            pub fn $field(mut self, $field: impl Into<$type>) -> Self {
                self.shared.$field = Some($field.into());
                self
            }
        )*}
    };
}

/// A public [`table!`], with a constructor for its required keys and a method for each other key.
macro_rules! settings {
    (
        $(#[$attribute:meta])*
        pub struct $name:ident $(: $shared:ident)? $(, checked by $check:ident)?;
        required { $($(#[doc = $needed_doc:literal])+ $needed:ident: $needed_type:ty = $needed_rule:expr,)* }
        optional { $($(#[doc = $doc:literal])+ $field:ident: $type:ty = $rule:expr,)* }
        reserved $reserved:tt
    ) => {
        $crate::vocabulary::table! {
            $(#[$attribute])*
            pub struct $name $(: $shared)? $(, checked by $check)?;
            required { $($(#[doc = $needed_doc])+ $needed: $needed_type = $needed_rule,)* }
            optional { $($(#[doc = $doc])+ $field: $type = $rule,)* }
            reserved $reserved
        }

        impl $name {
            /// Leaves every optional key at its default.
            $(
                #[doc = ""]
                #[doc = concat!("`", stringify!($needed), "`:", $($needed_doc),+)]
            )*
            pub fn new($($needed: impl Into<$needed_type>),*) -> Self {
                Self {
                    $($needed: $needed.into(),)*
                    $($field: None,)*
                    $(shared: $shared::default(),)?
                }
            }
        }

        $crate::vocabulary::setters! { $name { $($(#[doc = $doc])+ $field: $type = $rule,)* } }
    };
}

/// Defines an enum whose variants are written as names.
macro_rules! choices {
    (
        $(#[$attribute:meta])*
        pub enum $name:ident as $what:literal {
            $($(#[doc = $doc:literal])+ $variant:ident = $text:literal,)*
        }
        reserved [$($reserved:literal),*]
    ) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum $name {
            $($(#[doc = $doc])+ $variant,)*
        }

        impl $crate::vocabulary::Setting for $name {
            fn read(value: &$crate::Value, rule: &$crate::vocabulary::Rule) -> $crate::Result<Self> {
                let known = [$($text),*];
                match String::read(value, rule)?.as_str() {
                    $($text => Ok(Self::$variant),)*
                    $($reserved => Err($crate::Error::unsupported($reserved)
                        .with_remedy(format!("choose from {}", known.join(", ")))),)*
                    other => Err($crate::Error::unknown($what, other, &known)),
                }
            }

            fn write(&self, _: $crate::vocabulary::Paths) -> $crate::Value {
                match self {
                    $(Self::$variant => $text.into(),)*
                }
            }

            fn form() -> $crate::vocabulary::Form {
                $crate::vocabulary::Form::Choice(vec![$($text),*])
            }
        }
    };
}

pub(crate) use {choices, setters, settings, table};
