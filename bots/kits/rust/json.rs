//! A small JSON reader for the arena's messages. You should not need to change it.
//! What is missing, or of another kind, reads as null, zero or empty, so look-ups can be chained.

use std::collections::BTreeMap;
use std::ops::Index;

#[derive(Clone, Debug, PartialEq)]
pub enum Json {
    Null,
    Bool(bool),
    Number(f64),
    Text(String),
    Array(Vec<Json>),
    Object(BTreeMap<String, Json>),
}

static MISSING: Json = Json::Null;

impl Json {
    /// `None` if the line is not JSON.
    pub fn parse(line: &str) -> Option<Json> {
        Reader(line).value()
    }

    pub fn number(&self) -> f64 {
        self.number_or(0.0)
    }

    pub fn number_or(&self, otherwise: f64) -> f64 {
        match self {
            Json::Number(number) => *number,
            _ => otherwise,
        }
    }

    pub fn text(&self) -> &str {
        match self {
            Json::Text(text) => text,
            _ => "",
        }
    }

    pub fn items(&self) -> &[Json] {
        match self {
            Json::Array(items) => items,
            _ => &[],
        }
    }
}

impl Index<&str> for Json {
    type Output = Json;

    fn index(&self, key: &str) -> &Json {
        match self {
            Json::Object(members) => members.get(key).unwrap_or(&MISSING),
            _ => &MISSING,
        }
    }
}

impl Index<usize> for Json {
    type Output = Json;

    fn index(&self, index: usize) -> &Json {
        self.items().get(index).unwrap_or(&MISSING)
    }
}

/// `text` as a JSON string.
pub fn quote(text: &str) -> String {
    let mut quoted = String::from('"');
    for c in text.chars() {
        match c {
            '\0'..='\x1f' | '"' | '\\' => quoted += &format!("\\u{:04x}", c as u32),
            _ => quoted.push(c),
        }
    }
    quoted + "\""
}

/// The text that is left to read.
struct Reader<'a>(&'a str);

impl<'a> Reader<'a> {
    fn value(&mut self) -> Option<Json> {
        if self.take("\"") {
            self.string().map(Json::Text)
        } else if self.take("{") {
            let mut members = BTreeMap::new();
            while !self.take("}") {
                self.expect(if members.is_empty() { "" } else { "," })?;
                self.expect("\"")?;
                let key = self.string()?;
                self.expect(":")?;
                members.insert(key, self.value()?);
            }
            Some(Json::Object(members))
        } else if self.take("[") {
            let mut items = Vec::new();
            while !self.take("]") {
                self.expect(if items.is_empty() { "" } else { "," })?;
                items.push(self.value()?);
            }
            Some(Json::Array(items))
        } else {
            let length = self.0.find([',', ']', '}']).unwrap_or(self.0.len());
            match self.cut(length)?.trim_end() {
                "null" => Some(Json::Null),
                "true" => Some(Json::Bool(true)),
                "false" => Some(Json::Bool(false)),
                number => number.parse().ok().map(Json::Number),
            }
        }
    }

    /// The opening quote has been taken.
    fn string(&mut self) -> Option<String> {
        let mut text = String::new();
        loop {
            text += self.cut(self.0.find(['"', '\\'])?)?;
            if self.cut(1)? == "\"" {
                return Some(text);
            }
            match self.cut(1)? {
                "b" => text.push('\x08'),
                "f" => text.push('\x0c'),
                "n" => text.push('\n'),
                "r" => text.push('\r'),
                "t" => text.push('\t'),
                "u" => {
                    // Escapes in a row are read together, since two may spell one character.
                    let mut units = vec![u16::from_str_radix(self.cut(4)?, 16).ok()?];
                    while self.0.starts_with("\\u") {
                        units.push(u16::from_str_radix(self.cut(6)?.get(2..)?, 16).ok()?);
                    }
                    text += &String::from_utf16_lossy(&units);
                }
                itself => text += itself,
            }
        }
    }

    fn cut(&mut self, length: usize) -> Option<&'a str> {
        let head = self.0.get(..length)?;
        self.0 = &self.0[length..];
        Some(head)
    }

    /// Steps over white space, and then over `word` if it comes next.
    fn take(&mut self, word: &str) -> bool {
        self.0 = self.0.trim_start();
        self.0.starts_with(word) && self.cut(word.len()).is_some()
    }

    fn expect(&mut self, word: &str) -> Option<()> {
        self.take(word).then_some(())
    }
}
