#include "runtime/report/html.h"

namespace jrjc::report {

// The chains' colours are those of Okabe and Ito (2008), which most colour-blind readers can tell apart.
std::string_view style_sheet() {
  return R"css(
:root{color-scheme:light dark;--page:#fff;--ink:#1c2430;--soft:#5d6878;--rule:#e3e7ec;--wash:#f3f5f8;
--main:#4f8fc4;--pale:#b9d3e8;--prior:#d97a00;--good:#1a7f4b;--good-wash:#ebf7f0;--bad:#c0302b;--bad-wash:#fdefee}
@media screen and (prefers-color-scheme:dark){:root{--page:#14181f;--ink:#e4e8ee;--soft:#98a3b3;--rule:#2a313c;--wash:#1d232c;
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
header .caption{margin:0 0 4px;font-size:13px}
code{font-size:.92em;white-space:nowrap}
kbd,pre{font:12.5px/1.4 ui-monospace,monospace}
pre{margin:4px 0;padding:8px 10px;background:var(--wash);white-space:pre-wrap}
pre,dd,summary,h3,.caption,.legend,.forest span{overflow-wrap:anywhere}
ul{margin:8px 0 0;padding-left:20px}
section ul,details{font-size:14px}
details{margin:8px 0}
summary{cursor:pointer}
nav{display:flex;flex-wrap:wrap;gap:4px 18px;margin-top:10px;font-size:14px}
a{color:var(--main)}
.caption,footer{margin:8px 0;color:var(--soft);font-size:13px}
.centred{margin-top:0;text-align:center}
footer{margin-top:40px}
.printed{display:none}
.table{overflow-x:auto}
table{width:100%;border-collapse:collapse;font-size:14px;font-variant-numeric:tabular-nums}
th{color:var(--soft);font-size:13px;font-weight:400;vertical-align:bottom}
th,td{padding:4px 7px;border-bottom:1px solid var(--rule);text-align:right}
td{white-space:nowrap}
th:first-child,td:first-child{min-width:90px;padding-left:0;text-align:left;white-space:normal}
table:has(.bar) th:nth-child(2){padding-right:calc(var(--bar) + 15px)}
:root{--bar:clamp(90px,22vw,300px)}
svg{display:block;width:100%;overflow:visible}
.bar{display:inline;width:var(--bar);height:14px;margin-left:8px;vertical-align:-2px;background:var(--wash)}
.card{display:grid;grid-template-columns:200px 2fr 1fr;gap:4px 16px;align-items:start;padding:10px 0 4px;
border-top:1px solid var(--rule)}
.pairs{display:grid;grid-template-columns:repeat(auto-fit,minmax(max(310px,40%),1fr));gap:0 24px}
.forest{display:grid;grid-template-columns:fit-content(30%) auto 1fr;gap:0 12px;align-items:center;margin:0 10px 14px 0;font-size:13px}
.forest b{color:var(--soft);font-weight:400}
dl{display:grid;grid-template-columns:auto 1fr;gap:0 10px;margin:0;font-size:12.5px;line-height:1.35}
.facts{gap:4px 16px;margin:10px 0;font-size:14px}
dt{color:var(--soft)}
dd{margin:0}
.doubt{color:var(--bad);font-weight:700}
.legend{display:flex;flex-wrap:wrap;gap:2px 16px;margin:8px 0;font-size:13px}
.legend i{display:inline-block;width:11px;height:11px;margin-right:5px;border-radius:2px;background:var(--colour)}
.chart{min-width:0;padding:6px 16px 22px 0}
text{fill:var(--soft);font-size:11px;text-anchor:middle}
text.y{text-anchor:end;transform:translateX(-5px)}
text.name{fill:var(--ink)}
path{fill:none;stroke:var(--colour);stroke-linecap:round;stroke-linejoin:round;vector-effect:non-scaling-stroke}
line{stroke:var(--colour);stroke-width:2}
rect,circle{fill:var(--colour)}
.grid{--colour:var(--rule);stroke-width:1}
.forest .grid{--colour:var(--soft)}
.trace{stroke-width:.85;opacity:.65}
.dots{stroke-width:2.5;opacity:.65}
.line{stroke-width:1.5}
.points{stroke-width:5.5}
.dashed{stroke-width:1;stroke-dasharray:3 4.5}
.area{fill:var(--colour);stroke:none}
.main{--colour:var(--main)}.pale{--colour:var(--pale)}.wash{--colour:var(--wash)}
.ink{--colour:var(--ink)}.before{--colour:var(--prior)}
.c0{--colour:#0072b2}.c1{--colour:#e69f00}.c2{--colour:#009e73}.c3{--colour:#cc79a7}
.c4{--colour:#56b4e9}.c5{--colour:#d55e00}.c6{--colour:#c7b91c}.c7{--colour:#888}
@media screen and (prefers-color-scheme:dark){.c0{--colour:#3d8fe0}.trace,.dots{opacity:.8}}
@media screen and (max-width:820px){
body{padding:12px 12px 32px}
.card{grid-template-columns:1fr}
.wide thead{display:none}
.wide,.wide tbody{display:block}
.wide tr{display:grid;grid-template-columns:repeat(auto-fill,minmax(84px,1fr));gap:2px 6px;align-items:end;padding:6px 0;
border-bottom:1px solid var(--rule)}
.wide td{padding:0;border:0;text-align:left}
.wide td:first-child{grid-column:1/-1;font-weight:600}
.wide .with-bar{grid-column:1/-1}
.wide td[data-label]::before{content:attr(data-label);display:block;color:var(--soft);font-size:11.5px;white-space:normal;
overflow-wrap:anywhere}
:root{--bar:68vw}}
@media print{
@page{margin:14mm}
:root{--bar:110px}
body{max-width:none;padding:0;font-size:12px}
h1{font-size:17px}h2{margin-top:18px;font-size:15px}h3{margin-top:10px;font-size:12.5px}
header p{font-size:13px}
table,th,section ul,details,.facts,.caption,.legend,.forest{font-size:10.5px}
kbd,pre{font-size:9.5px}
th,td{padding:2px 4px}
th{overflow-wrap:anywhere}
td[data-label]{white-space:normal}
td.with-bar{white-space:nowrap}
.table{overflow:visible}
.card{grid-template-columns:150px 3fr 2fr}
nav,.unprinted{display:none}
.printed{display:block}
h2,h3,h2+.caption,h3+.caption,.legend,summary{break-after:avoid}
tr,.card,.chart,.forest,.pairs>div{break-inside:avoid}
footer{margin-top:12px}}
)css";
}

}  // namespace jrjc::report
