-- The analyses of the ROOTS paper.

create macro report_removed(of_recipe) as table
with judged as (
    select language, failed_rules(checks) as failed, rules_not_run(checks) as idle
    from query_table(of_recipe || '.checks')
),

rules as (
    select 'any' as rule
    union all
    select unnest(list_transform(checks, lambda one: one.rule)) as rule
        from (from query_table(of_recipe || '.checks') limit 1)
),

grouped as (select language, failed, idle, count(*) as documents from judged group by all)

-- Null where a rule was not run.
select
    language,
    rule,
    sum(documents * if(rule = 'any', len(failed) > 0, list_contains(failed, rule))::integer)
    / sum(if(list_contains(idle, rule), null, documents)) as share
from grouped
cross join rules
group by language, rule
order by sum(documents) desc, language asc, rule != 'any' asc, rule asc;

create macro report_signals(of_recipe, most := 100000) as table
with sampled as (select checks from query_table(of_recipe || '.checks') order by hash(doc_id) limit most),

measured as (
    select rule, quantile_cont(value, [0.01, 0.25, 0.5, 0.75, 0.99]) as marks
    from (select unnest(checks, recursive := true) from sampled)
    where value is not null
    group by rule
)

select rule, marks[1] as p1, marks[2] as p25, marks[3] as median, marks[4] as p75, marks[5] as p99
from measured
order by rule;

create macro report_document_sizes(of_recipe) as table
with measured as (
    select language, quantile_cont(strlen(text), [0.01, 0.25, 0.5, 0.75, 0.99]) as marks
    from query_table(of_recipe || '.documents')
    group by language
)

select language, marks[1] as p1, marks[2] as p25, marks[3] as median, marks[4] as p75, marks[5] as p99
from measured
order by median desc, language asc;

-- A language's family.
create macro language_family(tag) as
coalesce(
    list_filter([
        ['Indo-European', 'af an as ast bar be bg bn bpy br bs ca ckb co cs cy da de dsb dv el en es fa fr'],
        ['Indo-European', 'fy ga gd nn no oc or os'],
        ['Indo-European', 'gl gom gsw gu hi hr hsb hy is it ku kw la lb lmo lt lv mai mk mr mzn nds ne nl'],
        ['Indo-European', 'pa pl pms pnb ps pt rm ro ru sa sc scn sco sd sh si sk sl sq sr sv tg uk ur vec wa yi'],
        ['Afro-Asiatic', 'am ar arz ha he mt om so ti'],
        ['Sino-Tibetan', 'bo my new wuu yue zh'],
        ['Turkic', 'az azb ba cv kk krc ky sah tk tr tt tyv ug uz'],
        ['Uralic', 'et fi hu kv mhr mrj myv'],
        ['Austronesian', 'bcl ceb id ilo jv mg mi min ms pam su tl war'],
        ['Dravidian', 'kn ml ta te'],
        ['Austroasiatic', 'km vi'],
        ['Kra-Dai', 'lo th'],
        ['Niger-Congo', 'ak ig lg ln ny rn rw sn st sw tn ts wo xh yo zu'],
        ['Japonic', 'ja'], ['Koreanic', 'ko'], ['Kartvelian', 'ka xmf'], ['Mongolic', 'bxr mn xal'], ['Basque', 'eu']
    ], lambda family: list_contains(string_split(family[2], ' '), split_part(tag, '-', 1)))[1][1],
    'Other'
);

create macro report_families(of_recipe) as table
select language_family(language) as family, sum(size)::bigint as bytes, bytes / sum(bytes) over () as share
from (select language, sum(strlen(text)) as size from query_table(of_recipe || '.documents') group by language)
group by family
order by bytes desc, family asc;

create macro report_programming_languages(of_recipe) as table
select extension, count(*) as files, sum(strlen(text))::bigint as bytes, bytes / sum(bytes) over () as share
from query_table(of_recipe || '.documents')
group by extension
order by bytes desc, extension asc;

create macro report_fertility(of_recipe, tokenizer := 'openai-community/gpt2', most := 1000) as table
select collection, count(*) as documents, sum(token_count(text, tokenizer)) / sum(strlen(text)) as tokens_per_byte
from query_table(of_recipe || '.documents')
where doc_id in (
    select own.doc_id from query_table(of_recipe || '.documents') as own
    qualify row_number() over (partition by own.collection order by hash(own.doc_id)) <= most
)
group by collection
order by tokens_per_byte desc, collection asc;

create macro report_steps(of_recipe) as table
select * from query_table(of_recipe || '.steps');
