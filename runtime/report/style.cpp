#include "runtime/report/html.h"

namespace jrjc::report {

// The chains' colours are those of Okabe and Ito (2008), which most colour-blind readers can tell apart.
// Charts are drawn at twice the size that they are shown at, so lengths within them are doubled.
std::string_view style_sheet() {
  return R"css(
:root{color-scheme:light dark;--page:#fff;--ink:#1c2430;--soft:#5d6878;--rule:#e3e7ec;--wash:#f3f5f8;
--main:#4f8fc4;--pale:#b9d3e8;--prior:#d97a00;--good:#1a7f4b;--good-wash:#ebf7f0;--bad:#c0302b;--bad-wash:#fdefee}
@media(prefers-color-scheme:dark){:root{--page:#14181f;--ink:#e4e8ee;--soft:#98a3b3;--rule:#2a313c;--wash:#1d232c;
--main:#4687bd;--pale:#2c4a66;--prior:#f0a03c;--good:#55c68b;--good-wash:#15281f;--bad:#ff8078;--bad-wash:#301a1a}}
*{box-sizing:border-box}
body{max-width:1120px;margin:0 auto;padding:24px 20px 48px;background:var(--page);color:var(--ink);
font:15px/1.45 system-ui,sans-serif;print-color-adjust:exact}
h1{margin:0;font-size:21px;line-height:1.3}
h2{margin:40px 0 6px;padding-bottom:6px;border-bottom:2px solid var(--rule);font-size:19px}
h3{margin:24px 0 4px;font-size:15px}
h4{margin:0 0 3px;font-size:14px}
h1,h4,li,header p,td:first-child{overflow-wrap:anywhere}
header{padding:16px 20px;border-left:6px solid var(--good);border-radius:4px;background:var(--good-wash)}
header h1{color:var(--good)}
header.unreliable{border-color:var(--bad);background:var(--bad-wash)}
header.unreliable h1{color:var(--bad)}
header p{margin:6px 0 0;font-size:16px}
code{font-size:.92em;white-space:nowrap}
ul{margin:8px 0 0;padding-left:20px}
details{margin:8px 0;color:var(--soft);font-size:14px}
summary{cursor:pointer}
nav{display:flex;flex-wrap:wrap;gap:4px 18px;margin-top:10px;font-size:14px}
a{color:var(--main)}
.caption,footer{margin:8px 0;color:var(--soft);font-size:13px}
footer{margin-top:40px}
.scroll{overflow-x:auto}
table{width:100%;border-collapse:collapse;font-size:14px;font-variant-numeric:tabular-nums}
th{color:var(--soft);font-size:13px;font-weight:400}
th,td{padding:4px 8px;border-bottom:1px solid var(--rule);text-align:right;white-space:nowrap}
th:first-child,td:first-child{min-width:110px;padding-left:0;text-align:left;white-space:normal}
.bar{width:34%;min-width:140px}
th.bar span{float:left}
.bar div{position:relative;height:16px;background:var(--wash)}
.bar i{position:absolute;left:0;top:0;height:16px}
.bar .fill{background:var(--main)}
.bar .prior{top:-2px;height:20px;margin-left:-1px;border-left:2px solid var(--prior)}
.bar .error{top:4px;height:8px;border:solid var(--ink);border-width:0 1px;
background:linear-gradient(var(--ink),var(--ink)) center/100% 2px no-repeat}
.matrix{width:auto}
.matrix td+td,.matrix th+th{width:62px;text-align:center}
.matrix td{border:2px solid var(--page)}
.matrix b{display:inline-block;min-width:24px;color:var(--soft);font-weight:400}
.card{display:grid;grid-template-columns:200px 56fr 28fr;gap:4px 16px;align-items:start;padding:10px 0 4px;
border-top:1px solid var(--rule);break-inside:avoid}
@media(max-width:760px){.card{grid-template-columns:2fr 1fr}.card>div{grid-column:1/3}}
dl{display:grid;grid-template-columns:auto 1fr;gap:0 10px;margin:0;font-size:12.5px;line-height:1.35}
dt{color:var(--soft)}
dd{margin:0}
.doubt{color:var(--bad);font-weight:700}
.legend{display:flex;flex-wrap:wrap;gap:2px 16px;margin:8px 0;font-size:13px}
.legend i{display:inline-block;width:11px;height:11px;margin-right:5px;border-radius:2px;background:var(--colour)}
svg{display:block;width:100%;height:auto;overflow:visible}
text{fill:var(--soft);font-size:22px;text-anchor:middle}
text.y{text-anchor:end}
text.name{fill:var(--ink)}
path{fill:none;stroke:var(--colour);stroke-linecap:round;stroke-linejoin:round}
.grid{--colour:var(--rule);stroke-width:2}
.trace{stroke-width:1.7;opacity:.65}
.dots{stroke-width:5;opacity:.65}
.line{stroke-width:3}
.points{stroke-width:11}
.dashed{stroke-width:2;stroke-dasharray:6 9}
.area{fill:var(--colour);stroke:none}
.main{--colour:var(--main)}.pale{--colour:var(--pale)}.wash{--colour:var(--wash)}
.ink{--colour:var(--ink)}.before{--colour:var(--prior)}
.c0{--colour:#0072b2}.c1{--colour:#e69f00}.c2{--colour:#009e73}.c3{--colour:#cc79a7}
.c4{--colour:#56b4e9}.c5{--colour:#d55e00}.c6{--colour:#c7b91c}.c7{--colour:#888}
@media(prefers-color-scheme:dark){.c0{--colour:#3d8fe0}.trace,.dots{opacity:.8}}
)css";
}

}  // namespace jrjc::report
