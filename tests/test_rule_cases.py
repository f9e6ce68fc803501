import pytest

import retrolint

RULES = retrolint.rules()["rule"].to_list()


@pytest.mark.parametrize("rule", RULES)
def test_every_case_in_the_rule_file_holds(rule):
    results = retrolint.test_rules(rule)
    assert len(results) >= 2
    assert results.filter(results["fault"].is_not_null()).rows() == []
