"""How Chinese and Japanese say where a point applies: mostly after the path, not before it."""

import re

_MARKS = re.compile(r"[\s`*/「」“”]+")
_FOLDER = "(?:目录|目錄|文件夹|文件|模块|包|服务|ディレクトリ|フォルダー?|パッケージ|ファイル)?"
_INSIDE = "(?:之?[中里裡内內下]面?|配下|以下|の中|の下)"
_NOUN = "[^，。、；：,;:をはがに]{0,16}?"
_MUST = "(?:必须|必須|[应應][该該当]|需要|不得|不能|不要|不允许|禁止|严禁|一律|只能|务必)"
_MUST_JA = (
    "[^。]*?(?:こと(?:。|$)|必ず|禁止|必須|必要|べき|なければ|[てで]は(?:いけ|な[らり])|ください)"
)

# The words before the path, and those after it.
_LOCATING = [
    (re.compile(before), re.compile(_FOLDER + after))
    for before, after in (
        # "In X, ...", "Never ... in X"
        (r"\W*(?:当|當|不要|不得|不能|禁止|严禁|请勿)?在|\W*(?:对于|對於|针对)", ""),
        (r"\W*", f"{_INSIDE}?(?:では|において|については)"),
        (r"\W*", f"{_INSIDE}[，,、]"),
        # "When changing X, ..."
        (r"\W*[在当當]?(?:修改|编辑|編輯|更改|改动)", f"{_NOUN}(?:时|時|之?[前后後])"),
        (r"\W*", f"{_NOUN}[をで](?:編集|変更|修正|作業)(?:する|した)(?:とき|時|際|場合|前|後|ら)"),
        # "X must ...", "Amounts in X must ...". "Use the helpers in X" has no such subject.
        (r"\W*", f"{_INSIDE}?(?:的{_NOUN})?[都均]?{_MUST}"),
        (r"\w{1,8}(?<![放义義写存])在", f"{_INSIDE}[都均]?{_MUST}"),
        (r"\W*", f"{_INSIDE}?(?:の{_NOUN}[でに]?)?は{_MUST_JA}"),
    )
]
# Subjects that bear on all code, and words that any heading may have.
_GENERAL = re.compile(
    "测试|測試|安全|风格|样式|构建|工具|脚本|配置|架构|生成|文件|代码|编码|指南|规则|规范|约定|说明"
    "|注意|事项|概述|概览|核心|项目|通用|[的与和及]"
    "|テスト|セキュリティ|スタイル|ビルド|ツール|スクリプト|設定|アーキテクチャ|ファイル|コード"
    "|コーディング|ガイドライン|ガイド|ルール|規約|規則|事項|概要|プロジェクト|について|[のと]"
)


def says_where(before: str, after: str) -> bool:
    """Whether the words around a path make it the place where the whole point applies."""
    before, after = _MARKS.sub("", before), _MARKS.sub("", after[:400])
    return any(lead.fullmatch(before) and rest.match(after) for lead, rest in _LOCATING)


def names_a_subject(heading: str) -> bool:
    """Whether a heading has words in these languages that are more than a general topic."""
    return bool(re.search("[\u3040-\u30ff\u4e00-\u9fff]", _GENERAL.sub("", heading)))
