//! Any bytes, as PGN and as damaged tables and spills: no panic, and the same games however the text is cut,
//! and whether it is read in full or for indexing.

#![no_main]

use arrow_array::{ArrayRef, BinaryArray, RecordBatch, StringArray, UInt64Array};
use kernel::chess::board::Board;
use kernel::chess::packed::Men;
use kernel::columns;
use kernel::index::{dump_evals, eval_file, identity, merge, replay, signature, spill, tally::Tally};
use kernel::parquet::file::{File, Source};
use kernel::parquet::layout::{Encoding, Field, Kind, Layout};
use kernel::parquet::{Read, writer::Writer};
use kernel::pgn::comment::Score;
use kernel::pgn::notation::{self, Reading};
use kernel::pgn::parser::{Next, Parser};
use kernel::pgn::reader::{Reader, Sink};
use kernel::pgn::tree::{Tree, Trees};
use kernel::pgn::{records, tokens, whole, writing};
use kernel::rules::Rules;
use shakmaty::{CastlingMode, Chess, EnPassantMode, Position, Square, san::SanPlus, uci::UciMove, zobrist::Zobrist64};
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

fn feed<S: Sink>(mut reader: Reader<S>, text: &[u8], block_bytes: usize) -> Reader<S> {
    text.chunks(block_bytes).for_each(|block| reader.feed(block).unwrap());
    reader.finish(Next::EndOfFile).unwrap();
    reader
}

/// Whether the text is refused whole, as one that is joined to another kind of file is.
fn is_refused(text: &[u8], block_bytes: usize) -> bool {
    let mut parser = Parser::new(Rules::example(), u64::MAX, false);
    text.chunks(block_bytes)
        .try_for_each(|block| parser.feed(block))
        .and_then(|()| parser.finish(Next::EndOfFile))
        .is_err()
}

fn parse(text: &[u8], block_bytes: usize) -> RecordBatch {
    feed(Parser::new(Rules::example(), u64::MAX, false), text, block_bytes).take_games()
}

/// Why indexing must skip a game, going by its full reading. Variants are not told apart.
fn reason_to_skip(tree: &Tree, result: &str) -> Option<&'static str> {
    let tag = |wanted: &str| tree.tags.iter().rfind(|(name, _)| name.eq_ignore_ascii_case(wanted));
    let is_bot = ["WhiteTitle", "BlackTitle"].into_iter().filter_map(tag).any(|tag| tag.1.eq_ignore_ascii_case("BOT"));
    match tree.flaw.as_ref().map(|flaw| flaw.kind).filter(|&kind| kind != "line_too_long") {
        _ if tree.is_cut_off => Some("cut_off"),
        Some("variant" | "chess960_fen") => Some("variant"),
        Some(kind @ ("garbled_tag" | "tag_too_long" | "bad_fen")) => Some(kind),
        _ if is_bot => Some("bot"),
        Some("null_move") => Some("illegal_move"),
        Some(kind) => Some(kind),
        None if tree.nodes.iter().filter(|node| node.line == 0).count() == 1 => Some("no_moves"),
        None => (result == "*").then_some("unfinished"),
    }
}

/// The full reading gives the rows, keys, evals and reasons to skip that indexing does.
fn check_full_reading(text: &[u8]) {
    let read_in_full =
        |block_bytes| feed(Reader::with_sink(Trees::default(), Rules::example(), false), text, block_bytes);
    let (mut full, mut indexed) =
        (read_in_full(1 << 20), feed(Parser::new(Rules::example(), u64::MAX, false), text, 1 << 20));
    assert_eq!(full.trees, read_in_full(7).trees);
    let (all_rows, kept_rows) = (full.games.take(), indexed.games.take());
    let results: &StringArray = columns::column(&all_rows, "result").unwrap();
    let (mut kept, mut keys, mut evals, mut skipped) = (0, Vec::new(), Vec::new(), BTreeMap::new());
    for (row, tree) in full.trees.iter().enumerate() {
        for line in &tree.lines {
            tokens::tidy(&tree.text[line.span.0..line.span.1]);
        }
        if let Some(reason) = reason_to_skip(tree, results.value(row)) {
            *skipped.entry(reason).or_insert(0) += 1;
            continue;
        }
        assert_eq!(all_rows.slice(row, 1), kept_rows.slice(kept, 1));
        kept += 1;
        let main_line: Vec<_> = tree.nodes.iter().filter(|node| node.line == 0).collect();
        keys.extend(main_line[..main_line.len() - 1].iter().map(|node| node.key));
        let evaluated = main_line[1..].iter().filter(|node| node.cp.or(node.mate).is_some());
        evals.extend(evaluated.map(|node| (node.key, node.cp, node.mate)));
    }
    assert_eq!((kept, &keys), (kept_rows.num_rows(), &indexed.keys));
    let split = |&(key, score): &(u64, Score)| (key, score.mate().is_none().then_some(score.0), score.mate());
    assert_eq!(evals, indexed.evals.iter().map(split).collect::<Vec<_>>());
    let mut reported = BTreeMap::new();
    for (reason, (count, _)) in &indexed.report.skipped {
        *reported.entry(if reason.starts_with("variant_") { "variant" } else { reason }).or_insert(0) += count;
    }
    assert_eq!(skipped, reported);
}

/// Each byte picks a legal move. The kernel's board finds shakmaty's moves and no others, and has its hash.
/// Each move is also packed and unpacked.
fn check_against_shakmaty(choices: &[u8]) {
    let (mut ours, mut theirs, mut men) = (Board::initial(), Chess::new(), Men::default());
    for &choice in choices.iter().take(200) {
        assert_eq!(ours.key(), theirs.zobrist_hash::<Zobrist64>(EnPassantMode::Legal).0);
        let (legal, to) = (theirs.legal_moves(), Square::new(u32::from(choice & 63)));
        for from in theirs.us() {
            let text = format!("{from}{to}");
            let is_legal = text.parse::<UciMove>().is_ok_and(|uci| uci.to_move(&theirs).is_ok());
            assert_eq!(matches!(notation::read(text.as_bytes(), &ours), Reading::Move(_)), is_legal, "{text}");
        }
        let Some(&m) = legal.get(usize::from(choice) % legal.len().max(1)) else { return };
        let san = SanPlus::from_move_and_play_unchecked(&mut theirs, m).to_string();
        let Reading::Move(read) = notation::read(san.as_bytes(), &ours) else { panic!("{san} is not read") };
        assert_eq!(read.uci(&mut Vec::new()), m.to_uci(CastlingMode::Standard).to_string());
        ours.play(read);
        let (mut reader, mut packed) = (men.clone(), Vec::new());
        men.pack(read, &mut packed);
        assert!(reader.moves(&packed).eq([read]), "{san} is not unpacked");
    }
}

/// Whole games start with the moves that are counted, and give the same moves after a way through PGN.
fn check_whole_games(games: &RecordBatch) {
    let moves_of = |games: &RecordBatch, plies| {
        let (fens, packed) = (columns::column(games, "fen").unwrap(), columns::column(games, "packed_moves").unwrap());
        whole::spelt(fens, packed, plies).unwrap()
    };
    assert_eq!(&moves_of(games, Rules::example().max_ply), columns::column::<StringArray>(games, "moves").unwrap());
    let written: String = writing::games(games, &Rules::example()).unwrap().iter().flatten().collect();
    // A tag grows when Windows-1252 becomes UTF-8.
    let roomy = Parser::new(Rules { max_tag_bytes: 1000, ..Rules::example() }, u64::MAX, false);
    assert_eq!(
        moves_of(&feed(roomy, written.as_bytes(), 1 << 20).take_games(), usize::MAX),
        moves_of(games, usize::MAX)
    );
}

struct InMemory(Vec<u8>);

impl Source for InMemory {
    fn with_span(&self, span: Range<u64>, read: &mut dyn FnMut(&[u8]) -> Read<()>) -> Read<()> {
        read(&self.0[span.start as usize..span.end as usize])
    }
}

/// The bytes make the rows of a Parquet file, which are read back. Then they damage it, under a fitting checksum.
fn check_parquet(data: &[u8]) {
    let Some((&[choice, ..], data)) = data.split_first_chunk::<2>() else { return };
    let words: Vec<_> = data.split(|&byte| byte == b' ').take(40).collect();
    let number = |word: &&[u8]| word.iter().map(|&byte| u64::from(byte)).reduce(|sum, byte| sum << 9 | byte);
    let rows = columns::batch([
        ("number", Arc::new(UInt64Array::from_iter(words.iter().map(number))) as ArrayRef),
        ("bytes", Arc::new(BinaryArray::from_iter_values(&words))),
    ]);
    let field = |(name, kind): (&str, Kind)| Field {
        name: name.into(),
        kind,
        is_list: false,
        required: false,
        encoding: [Encoding::Plain, Encoding::Delta, Encoding::Dictionary][usize::from(choice) % 3],
        zstd: choice & 4 != 0,
        page_rows: Some(1 + usize::from(choice >> 3)),
        statistics: false,
    };
    let fields = [("number", Kind::UInt64), ("bytes", Kind::Binary)].map(field).into();
    let mut writer = Writer::new(Layout { fields, group_rows: 16 });
    writer.add(&rows).unwrap();
    let mut bytes = writer.finish();
    let footer = bytes.len() - 8 - u32::from_le_bytes(*bytes[bytes.len() - 8..].first_chunk().unwrap()) as usize;
    let read = |bytes: &[u8]| {
        let (size, checksum) = (bytes.len() as u64, crc32fast::hash(&bytes[footer..]));
        let file = File::open("fuzz".into(), size, checksum, words.len(), Some(Box::new(InMemory(bytes.into()))))?;
        file.rows_at(&Vec::from_iter(0..words.len()), &file.all_columns())
    };
    assert_eq!(read(&bytes).unwrap().columns(), rows.columns());
    for &[high, low, byte] in data.as_chunks().0.iter().take(4) {
        let at = usize::from(u16::from_be_bytes([high, low])) % bytes.len();
        bytes[at] = byte;
        let _ = read(&bytes);
    }
}

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let refused = is_refused(data, 1 << 20);
    assert_eq!(refused, is_refused(data, 7));
    if refused {
        return;
    }
    let parsed = parse(data, 1 << 20);
    assert_eq!(parsed, parse(data, 7));
    if let Some(seam) = records::first_seam(data) {
        let after = feed(Parser::new(Rules::example(), u64::MAX, true), &data[seam..], 1 << 20).take_games();
        let before = parse(&data[..seam], 1 << 20);
        assert_eq!(before, parsed.slice(0, before.num_rows()));
        assert_eq!(after, parsed.slice(before.num_rows(), parsed.num_rows() - before.num_rows()));
    }

    check_full_reading(data);
    check_against_shakmaty(data);
    check_whole_games(&parsed);
    check_parquet(data);

    let mut tally = Tally::new(Rules::example());
    tally.add(&parsed, 0, None).expect("what the parser keeps can be replayed");
    merge::merge(&[&tally.take(1)[spill::header_bytes(1)..]], 0, u64::MAX, 1, 0, |_| ()).unwrap();
    identity::Identities::default().add(&parsed, 0, Some((0, 0))).unwrap();

    let text = |value: Option<&str>| Arc::new(StringArray::from(vec![value])) as ArrayRef;
    let _ = replay::visits_batch(&columns::batch([
        ("fen", text(None)),
        ("moves", text(Some(&String::from_utf8_lossy(data)))),
    ]));
    let _ = merge::merge(&[data], 0, u64::MAX, 1, 0, |_| ());
    Men::default().moves(data).count();
    eval_file::read(data, None);
    identity::repeats(&[data]);
    signature::find_copies(&[data], &signature::NewFiles { first_rows: vec![1], are_deduplicated: false });
    dump_evals::medians(&[data], Some(&[0, 1]));
});
