//! The shape of cited lines: a hash of their atoms, which finds them again however they are laid
//! out.

use std::fmt;
use std::ops::Range;

use super::atoms::{self, Atom, AtomRole, Rules};

/// A run's hash is a polynomial in this number, with its atoms' hashes as the coefficients.
const BASE: u64 = 0xff51_afd7_ed55_8ccd;
/// How many atoms on either side tell one twin from another.
const NEIGHBOURS: usize = 6;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Shape {
    pub rules: Rules,
    length: usize,
    hash: u64,
    before: u32,
    after: u32,
    /// Its last statement ended in a semicolon.
    is_terminated: bool,
    /// No twin in its file had the same neighbours.
    pub is_distinct: bool,
}

/// Where a shape stands in a file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Place {
    pub start: u32,
    pub end: u32,
    pub has_same_neighbours: bool,
}

/// A file's atoms, ready for any run of them to be hashed in one step.
pub struct Outline {
    rules: Rules,
    atoms: Vec<Atom>,
    /// The hash of the first 0, 1, 2… atoms.
    prefixes: Vec<u64>,
}

impl Outline {
    pub fn of(path: &str, text: &str, rules: Rules) -> Self {
        let atoms = atoms::of(path, text, rules);
        let mut prefixes = Vec::with_capacity(atoms.len() + 1);
        let mut sum = 0_u64;
        prefixes.push(sum);
        for atom in &atoms {
            sum = sum.wrapping_mul(BASE).wrapping_add(atom.hash);
            prefixes.push(sum);
        }
        Self { rules, atoms, prefixes }
    }

    /// `None` if the lines hold nothing but marks that a formatter may drop.
    pub fn shape(&self, start: u32, end: u32) -> Option<Shape> {
        let first = self.atoms.partition_point(|atom| atom.line < start);
        let past = self.atoms.partition_point(|atom| atom.line <= end);
        let leading_layout =
            self.atoms.get(first..past)?.iter().position(|atom| atom.role != AtomRole::Layout)?;
        let mut run = first + leading_layout..past;
        // Whether a last comma counts depends on what follows it.
        if self.atoms[run.end - 1].role == AtomRole::Comma {
            run.end -= 1;
        }
        let last = self.atoms[run.clone()].last()?;
        let (before, after) = self.neighbours(&run);
        let shape = Shape {
            rules: self.rules,
            length: run.len(),
            hash: self.hash(run),
            before,
            after,
            is_terminated: last.is_terminated,
            is_distinct: false,
        };
        let lookalikes = self.find(&shape).iter().filter(|place| place.has_same_neighbours).count();
        Some(Shape { is_distinct: lookalikes == 1, ..shape })
    }

    pub fn find(&self, shape: &Shape) -> Vec<Place> {
        let power = BASE.wrapping_pow(shape.length as u32);
        let starts = self.prefixes.iter();
        let ends = self.prefixes.iter().skip(shape.length);
        let mut places = Vec::new();
        for (start, (at_start, at_end)) in starts.zip(ends).enumerate() {
            let hash = at_end.wrapping_sub(at_start.wrapping_mul(power));
            if hash == shape.hash {
                places.extend(self.place(start..start + shape.length, shape));
            }
        }
        places
    }

    /// The run must fill its lines, unless it shares them with the neighbours that it always had.
    fn place(&self, run: Range<usize>, shape: &Shape) -> Option<Place> {
        let first = self.atoms.get(run.start)?;
        let last = self.atoms.get(run.end.checked_sub(1)?)?;
        let (before, after) = self.neighbours(&run);
        let previous = self.atoms[..run.start].last().filter(|atom| atom.role != AtomRole::Layout);
        let next = self.atoms[run.end..].iter().take(2).find(|atom| atom.role != AtomRole::Comma);
        let is_carried_on = shape.is_terminated
            && !last.is_terminated
            && next.is_some_and(|next| next.role == AtomRole::Operator);
        let starts_well =
            before == shape.before || previous.is_none_or(|previous| previous.line < first.line);
        let ends_well =
            after == shape.after || next.is_none_or(|next| next.line > last.line) && !is_carried_on;
        if !starts_well || !ends_well {
            return None;
        }
        let has_same_neighbours = before == shape.before && after == shape.after;
        Some(Place { start: first.line, end: last.line, has_same_neighbours })
    }

    fn hash(&self, run: Range<usize>) -> u64 {
        let power = BASE.wrapping_pow(run.len() as u32);
        self.prefixes[run.end].wrapping_sub(self.prefixes[run.start].wrapping_mul(power))
    }

    /// Short hashes of what stands before the run, and after it.
    fn neighbours(&self, run: &Range<usize>) -> (u32, u32) {
        let before = run.start.saturating_sub(NEIGHBOURS)..run.start;
        let after = run.end..self.atoms.len().min(run.end + NEIGHBOURS);
        let upper_half = |hash: u64| (hash >> 32) as u32;
        (upper_half(self.hash(before)), upper_half(self.hash(after)))
    }
}

impl Shape {
    /// `None` for a shape of another version, whose anchor is then judged by its lines' hash.
    pub fn parse(stored: &str) -> Option<Self> {
        let [version, length, hash, before, after, flags] =
            stored.split(':').collect::<Vec<_>>()[..]
        else {
            return None;
        };
        Some(Self {
            rules: match version {
                "1" => Rules::First,
                "2" => Rules::Second,
                _ => return None,
            },
            length: length.parse().ok().filter(|length| *length > 0)?,
            hash: u64::from_str_radix(hash, 16).ok()?,
            before: u32::from_str_radix(before, 16).ok()?,
            after: u32::from_str_radix(after, 16).ok()?,
            is_terminated: flags.contains('t'),
            is_distinct: flags.contains('d'),
        })
    }

    pub fn has_same_atoms(&self, other: &Self) -> bool {
        self.length == other.length && self.hash == other.hash
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { length, hash, before, after, .. } = self;
        let version = self.rules as u8;
        let terminated = if self.is_terminated { "t" } else { "" };
        let distinct = if self.is_distinct { "d" } else { "" };
        write!(f, "{version}:{length}:{hash:x}:{before:x}:{after:x}:{terminated}{distinct}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Whether lines `start` to `end` of `old` are found in `new`.
    fn holds(path: &str, old: &str, (start, end): (u32, u32), new: &str) -> bool {
        let shape = Shape::parse(
            &Outline::of(path, old, Rules::best_for(path)).shape(start, end).unwrap().to_string(),
        )
        .unwrap();
        !Outline::of(path, new, shape.rules).find(&shape).is_empty()
    }

    #[test]
    #[cfg(feature = "more-languages")]
    fn the_later_languages_are_lexed_too() {
        for (path, old, new, is_same) in [
            (
                "A.java",
                "int f(int a) { return a+1; }\n",
                "int f(\n    int a)\n{\n  return a + 1;\n}\n",
                true,
            ),
            ("a.c", "#define F(a) g(a, 1)\n", "#define F(a) \\\n  g(a, 1)\n", true),
            ("a.cc", "s = R\"(a \"\n b)\";\n", "s = R\"(a \"\n  b)\";\n", false),
            ("a.cs", "s = @\"a\\\" + \"b c\";\n", "s = @\"a\\\" + \"b  c\";\n", false),
            ("a.rb", "f('a', {b: 1})\n", "f(\n  \"a\",\n  { b: 1 },\n)\n", true),
            ("a.rb", "f('#{a}')\n", "f(\"#{a}\")\n", false),
            ("a.php", "f('$a');\n", "f(\"$a\");\n", false),
        ] {
            assert_eq!(holds(path, old, (1, 2), new), is_same, "{path}: {new}");
        }
    }

    #[test]
    fn formatting_changes_nothing() {
        for (path, old, lines, new) in [
            ("a.js", "f('it\\'s', x => x)\n", (1, 1), "f(\n  \"it's\",\n  (x) => x,\n);\n"),
            ("a.js", "f(\n  a,\n  b\n)\n", (2, 2), "f(a, b)\n"),
            ("a.js", "o = {\n  a: 1\n}\n", (2, 2), "o = {\n  a: 1,\n  b: 2\n}\n"),
            ("a.js", "o = {\n  a: 1,\n  b: 2\n}\n", (2, 2), "o = {\n  a: 1\n}\n"),
            ("a.js", "r = /['`]/\nx = 1\n", (2, 2), "r = /[\"]/\nx = 1\n"),
            ("a.ts", "type T = { a: 1; b: 2 }\n", (1, 1), "type T = {\n  a: 1;\n  b: 2;\n};\n"),
            ("a.js", "// one two\n// three\n", (1, 2), "// one\n// two three\n"),
            (
                "a.py",
                "if a:\n  x = b + c\n  '''d\n  e'''\n",
                (1, 4),
                "try:\n    if a:\n        x = (\n            b + c\n        )\n        \
                    \"\"\"d\n        e\"\"\"\n",
            ),
            ("a.py", "from m import a, b\n", (1, 1), "from m import (\n    a,\n    b,\n)\n"),
            (
                "a.rs",
                "fn f<'a>(x: &'a u8) {}\n",
                (1, 1),
                "mod m {\n    fn f<'a>(\n        x: &'a u8,\n    ) {\n    }\n}\n",
            ),
            ("a.go", "f(a, `b`)\n", (1, 1), "f(\n\ta,\n\t`b`,\n)\n"),
            ("a.yml", "a:\n  b: 1\n", (1, 2), "top:\n  a:\n    b: 1\n"),
        ] {
            assert!(holds(path, old, lines, new), "{old} -> {new}");
        }
    }

    #[test]
    fn a_change_of_meaning_is_seen() {
        for (path, old, lines, new) in [
            ("a.py", "if a:\n    b()\n    c()\n", (2, 3), "if a:\n    b()\nc()\n"),
            ("a.yml", "a:\n  b: 1\n  c: 2\n", (2, 3), "a:\n  b: 1\nc: 2\n"),
            ("a.js", "f('a b')\n", (1, 1), "f('a  b')\n"),
            ("a.js", "x = 1\n", (1, 1), "x = 1 + y\n"),
            ("a.js", "x = 1\n", (1, 1), "o.x = 1\n"),
            ("a.js", "x = a;\n", (1, 1), "x = a\n  .b();\n"),
            ("a.txt", "port 30\n", (1, 1), "port 300\n"),
            ("a.js", "x = 1\n", (1, 1), "/*\nx = 1\n*/\n"),
            ("a.js", "x = 1\n", (1, 1), "// x = 1\n"),
            ("a.js", "x = 1\n", (1, 1), "s = `\nx = 1\n`\n"),
            ("a.py", "x = 1\n", (1, 1), "\"\"\"\nx = 1\n\"\"\"\n"),
            ("a.rs", "f();\n", (1, 1), "r#\"\nf();\n\"#;\n"),
            ("a.py", "x = f((1,))\n", (1, 1), "x = f((1))\n"),
        ] {
            assert!(!holds(path, old, lines, new), "{old} -> {new}");
        }
    }
}
