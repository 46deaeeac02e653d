-- One row per language that ROOTS tuned, and `default` for all others. `min_stopwordsiso` is ours: on real
-- text, it drops about as much with stopwordsiso's list as `min_closed_class` does with ROOTS' own.

select *
from (
    values
        ('default', 10, 100000, 0.2, 0.3, 0.4, 0.1, null, 0.1, 0.7, 10000),
        ('ar', 20, 100000, 0.2, 0.34, 0.3, 0.07, 0.106, 0.03, 0.81, 2300),
        ('bn', 33, 100000, 0.13, 0.21, 0.45, 0.002, 0.143, 0.001, 0.95, 2000),
        ('ca', 15, 100000, 0.2, 0.4, 0.25, 0.25, 0.252, 0.1, 0.8, 2500),
        ('en', 20, 100000, 0.106, 0.19, 0.4, 0.3, 0.398, 0.01, 0.8, 1500),
        ('es', 16, 100000, 0.14, 0.25, 0.34, 0.4, 0.436, 0.01, 0.8, 1300),
        ('eu', 8, 100000, 0.2, 0.4, 0.31, 0.05, 0.035, 0.1, 0.7, 3000),
        ('fr', 13, 100000, 0.14, 0.13, 0.34, 0.27, 0.303, 0.008, 0.8, 1770),
        ('hi', 38, 100000, 0.18, 0.47, 0.45, 0.01, 0.07, 0.005, 0.9, 1517),
        ('id', 15, 100000, 0.15, 0.2, 0.34, 0.15, 0.187, 0.01, 0.7, 5000),
        ('pt', 19, 100000, 0.25, 0.98, 0.35, 0.2, 0.188, 0.007, 0.6, 3038),
        ('ur', 25, 100000, 0.19, 0.5, 0.25, 0.01, 0.131, 0.025, 0.9, 1495),
        ('vi', 30, 100000, 0.15, 0.2, 0.34, 0.08, 0.083, 0.005, 0.9, 1600),
        ('zh', 1, 1000000, 0.2, 0.96, 0.3, 0.1691, 0.02, 0.001, 0.85, 2095),
        -- Ours: Devanagari's vowel signs count as special, so these get the default with Hindi's bound on those.
        ('mr', 10, 100000, 0.2, 0.3, 0.45, 0.1, null, 0.1, 0.7, 10000),
        ('ne', 10, 100000, 0.2, 0.3, 0.45, 0.1, null, 0.1, 0.7, 10000)
) as published (
    language, min_word_count, max_word_count, max_char_repetition, max_word_repetition, max_special_chars,
    min_closed_class, min_stopwordsiso, max_flagged_words, min_language_score, max_perplexity
)
