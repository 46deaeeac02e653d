-- One row per document read: what `diff` compares of it. A hash that is not asked for is null, and reads no text.
create macro document_fates(of_recipe, of_input := 'raw', hashes_input := true, hashes_text := true) as table
select
    doc_id,
    if(records.url is null, null, hash(records.url)) as url_hash,
    if(hashes_input, hash(
        records.url, if(records.lines is null, records.line_ends[1], md5(array_to_string(records.lines, chr(10))))
    ), null) as input_hash,
    doc_id in (from blocklisted_pages()) as is_blocklisted,
    verdicts.kept,
    verdicts.reasons,
    documents.language,
    if(hashes_text, hash(documents.text), null) as text_hash
from stored_records(of_input) as records
inner join query_table(of_recipe || '.verdicts') as verdicts using (doc_id)
left join query_table(of_recipe || '.documents') as documents using (doc_id);
