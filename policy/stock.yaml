# What well-known tools generate. A file that matches a rule here is never pending. docs/stock.md explains the fields,
# and ./stock-digest prints a line for a `digests` list. Each line names the first and last version that gave it.

stock:
  # A hook that git copied from the system's template directory. A sample under another name is not one.
  git-templates:
    families: git-hook
    paths: "*"
    originals: /usr/{,local/}share/git-core/templates/hooks/*
    same_name: true

  # These run the hook of the same name one directory up, which is a trigger only in .husky.
  husky-stub:
    families: &husky [hook-managers, git-hook]
    paths: ["!*/_/{h,husky.sh}", "*/.husky/_/*"]
    digests:
      - ac0574d1de5337c5d034f8ea867d42b2e5c41faa68a9ee663a49f1c448c91072 31 # husky 9.0.11 to 9.1.0
      - 34fe496008be71d8fdd446b2cce81e4bb0406109c130eafc583fbd9fe33244e2 39 # husky 9.1.1 to 9.1.7
  husky-runner:
    families: *husky
    paths: "*/.husky/_/h"
    digests:
      - 548990e1c11285694096184993d907b258d41235461a7ca2551e3b53ff9d3a38 423 # husky 9.0.11
      - c029a943acea5d6e2ddbaa271a1fb22c2da55d56b5c6fb59ca804ac9a4018708 617 # husky 9.1.0 to 9.1.1
      - ae3413a8fe2b39372de48bdc9691f42055f089c0c7529834b2fb07a131585b6a 548 # husky 9.1.2
      - 70200b200ca709b0622784f93839a5b2872333a917a09afddefd7dc2d8cdc680 551 # husky 9.1.3 to 9.1.7
  husky-notice:
    families: *husky
    paths: "*/.husky/_/husky.sh"
    digests:
      - 06066ea99512f392fa7cb8fd21eb0ed18e5f110ef017ddf322eeb732649c2f83 191 # husky 9.1.0
      - ce73c58739f81ba56686a0be0d956abcfde81f63662ee5769581a82d6b9bee91 171 # husky 9.1.2 to 9.1.3
      - 21122903fca7209a13c991e5be68780636e28f1b8f0ae7ea07ed0065dfe37268 160 # husky 9.1.4 to 9.1.7

  git-lfs:
    families: git-hook
    paths: "*/{pre-push,post-checkout,post-commit,post-merge}"
    digests:
      - be45884d5e3ab35e3051eccdd4504f3f8963005376d0911b6e0f75c0ad75c00f 334 229:file 328:file # git-lfs 3.7
      - 02e3452149d374bb94f9651d60e990ba310995b579f239561a77105311e40788 256 225:file 250:file # git-lfs 3.3
      # The two other forms that git-lfs 3.7 knows as its own
      - 043235c888a43870fd3033098205781bcb1d40f9e2228afd8ea51f968ef12697 325 218:file 319:file
      - 881e4c3a06a6a478f4c8afc6be05264dbde970b30f84e42c2a788ac1f853254e 254 224:file 248:file

  # These three run installed packages, and pre-commit's can import from the project. So they are stock only in a
  # project in which the user has the tool's configuration. They lead to that file, which is checked by itself.
  pre-commit:
    families: git-hook
    paths: "*"
    beside: .pre-commit-config.yaml
    # The program is checked like any that a hook runs. That leaves out these places, which an agent could fill.
    programs:
      - &unchecked "!/{proc,dev,sys}/*"
      - "!*/{node_modules,site-packages}/*"
      - "*/bin/python{,3,3.[0-9],3.[0-9][0-9]}"
    quotings: ["%", "'%'"]
    originals: /usr/{,local/}lib/python3*/*-packages/pre_commit/resources/hook-tmpl
    placeholders:
      "INSTALL_PYTHON=''": INSTALL_PYTHON={program}
      ARGS=(hook-impl): ARGS=(hook-impl --config=.pre-commit-config.yaml --hook-type={file})
    digests:
      - 5065670c094911f5c6582ce2e9d005b153836c5e7ab3f99d1d245c9e958e5802 572 148:program 210:file # pre-commit 3.0 to 4.7
      - 2fcf37bcde4592d7fba82bb1f908d5b4d9c5572c9ee19a8a1f079f961b31f0bd 597 148:program 210:file # --allow-missing-config
  prek:
    families: git-hook
    paths: "*"
    beside: [".pre-commit-config.y{,a}ml", prek.toml]
    programs: [*unchecked, "*/prek"]
    digests:
      - 53770077835bc9070611c44efb34a530a121987af8aa030463557a429bc3a0f4 356 149:program 346:file # prek 0.5
      - db9973b9ab07083738f9b72d55734ce5fba3bbd93a84b7205fd9bff7b2bf089a 381 149:program 346:file # --allow-missing-config
  lefthook:
    families: git-hook
    paths: "*"
    beside: "{,.,.config/}lefthook{,-local}.{yml,yaml,toml,json,jsonc}"
    programs: [*unchecked, "*/lefthook"]
    quotings: ["%"]
    digests:
      - 8823fc01aadfddc4f327ebfc0d57d1b262cd1b37eb76fafff91188e34c9d05c4 1655 1648:file # lefthook 1.8.5 to 1.10.11
      - f249f51838fd61263ed38c1d416c0c050c701228c1262102941b4e17da082aa7 1752 1745:file # lefthook 1.11.6
      - 42e18be982b3c5d9364331324c061fd5269584c233a4e5e26ca0dd6f33d3e56a 2012 2005:file # lefthook 1.11.16 to 2.0.4
      - cdcdb7830909af3dbc0be7a04163c72ad76c96227be351cb8da0ef1d816a455f 2051 285:program 316:program 2044:file # lefthook 2.0.16 to 2.1.4
      - 08f6af39ac641f2d82dd20affa0276006b0e45d5148ae5c49d44f95195d1969c 2151 285:program 316:program 2144:file # lefthook 2.3.3

  # A rule for each name, because one shell's script is not harmless to another.
  activate: &activate
    families: python-venv
    paths: "*/bin/activate"
    quotings: ["%", "'%'"]
    placeholders:
      __VENV_DIR__: "{dir}"
      __VENV_PROMPT__: "{prompt}"
      __VENV_BIN_NAME__: "{bin}"
      __VIRTUAL_ENV__: "{dir}"
      __VIRTUAL_PROMPT__: "{prompt}"
      __VIRTUAL_PROMPT_DISPLAY_PLAIN__: "{label}"
      __VIRTUAL_PROMPT_DISPLAY_TCSH__: "{label}"
      __BIN_NAME__: "{bin}"
      __PATH_SEP__: "{colon}"
      __LIB_FOLDERS__: "{libs}"
      __DECODE_PATH__: "{empty}"
      __TCL_LIBRARY__: "{empty}"
      __TK_LIBRARY__: "{empty}"
    originals:
      - /usr/{lib,lib64,local/lib}/python3.*/venv/scripts/common/activate
      - /usr/{,local/}lib/python3*/*-packages/virtualenv/activation/bash/activate.sh
    digests:
      - 9e30f523ddd4d57268a4deb8b1662b56278c0371053a525420920ed398a170ef 1871 1110:dir 1557:prompt # Python 3.9.18
      - d8ab4bd755cb16c9007f1d0cf00b2e762ae05bb554392155b77c7d8d9166e033 1873 1109:dir 1557:prompt # Python 3.9.23
      - 66d847b26f910b52c7f9e2538f707cd1f7f6544b612863f2a53e5a098fb197b6 1959 1139:dir 1586:prompt 1638:prompt # Python 3.10.13
      - 1f00c65c3fa9982b0fcd0d3a0416dd1d387b3bbf53e18087ccf124409d049713 1961 1138:dir 1586:prompt 1640:prompt # Python 3.10.22
      - b105049a6f7d2d9a0be32ed37add71025647bf440bf28b410b5bfb9c4e851ad5 1661 984:dir 1431:prompt 1483:prompt # Python 3.11.7 to 3.11.9
      - 3d81766194f417f037da91567154bad8e8a726b78786de7995e85a7b35e4969c 1663 983:dir 1431:prompt 1485:prompt # Python 3.11.17
      - fa88e515fed5acd6ce470bf5df3ff9b46a7ee364bc050e01595705c332e60555 1972 1254:dir 1311:dir 1742:prompt 1794:prompt # Python 3.12.1
      - 68a5905aae999c12a94b7b002988bc3adfa09d0fc642bd92f8e1915e1b794f05 1980 1262:dir 1319:dir 1750:prompt 1802:prompt # Python 3.12.3 to 3.12.7
      - 0a26c0d5cd293d3cf3b0511815318998eb8ef31922e886e7f8a607117f870381 2112 1334:dir 1437:dir 1547:prompt 1937:prompt # Python 3.12.15
      - 944df2d3b027fa87ddfec0dbf288a27042bc523be428c256f393e91a2f2edce0 2005 1236:dir 1341:dir 1449:prompt 1834:prompt # Python 3.13.0
      - 8b816c9a5dec21de748fff79c7470ef9ce6e9c28dce65f3dd98e431147c67fa3 2102 1334:dir 1437:dir 1545:prompt 1930:prompt # Python 3.13.1 to 3.14.0
      - 3d526d0e33c2a5db9116c5c66c5fd9037799d79caabda02cc4684cbfe995329b 2118 1342:dir 1445:dir 1553:prompt 1938:prompt # Python 3.13.16 to 3.15.1
      - 9faca16e8ae65a39a20eb557c5c1b42a6aef419b66a0e7cfebb51cf9dd4a524a 3765 3042:prompt 3082:prompt # uv 0.4.0
      - 0937d5c15772a535ee866f24fac0eae676fa89dc1515382d08ccd7cbc96ab19b 3671 2701:dir 2948:prompt 2988:prompt # uv 0.4.0
      - 7a0db9b9011a3afb7cd7b49101901bcb4ad310cc4ac9187272d953e70f0f9e44 3741 3013:prompt 3054:prompt # uv 0.5.31 to 0.6.9
      - 4effec45493f46b88d6231605869338c6674428b1f5091194b009ad42e3478eb 3676 2701:dir 2948:prompt 2989:prompt # uv 0.5.31 to 0.6.9
      - fa6fab8c9e8130bc92cf6a0d52af01caac152c24ef87a74e162c0a0b68002a1d 4110 3387:prompt 3427:prompt # uv 0.7.19
      - 8d14b82473ea2401bc339260db15bfd4602bdc409f75bf9f62d04115a1fd64b9 4045 2779:dir 3322:prompt 3362:prompt # uv 0.7.19
      - 2233a0b7e434c75d902a2379e70d51deb6c659cae92839593d216ee89ccceb9f 4118 3387:prompt 3427:prompt # uv 0.8.18 to 0.12.21
      - 60ce379c59b3dab76c0428fc630ba9c668548e3445adb6f0c2d2a38653ffc14c 4053 2779:dir 3322:prompt 3362:prompt # uv 0.8.18 to 0.12.21
      - 118342a486aba4b897ab203cd9ed25e0f6521b7c20adc00a70625374cd3fd1b0 2204 1234:dir 1481:prompt 1521:prompt # virtualenv 20.25.3
      - ebab7fc910520ac304ced9eb734dc9890209b30c8116c76cc62d5cd46a25bee0 2210 1233:dir 1482:prompt 1520:prompt # virtualenv 20.27.1 to 20.32.0
      - 0fd2a3f8123d509788c9fdddea9b819b0c7d8ee83e2b738a498f1dc71e70c434 2881 1579:dir 1828:prompt 1866:prompt # virtualenv 20.35.4
      - 6da9a6a4eb03327d929bdedae9e3f0b3e6fdddaf43af52de7ec5ecff37af5895 3308 1672:dir 1721:dir 1896:dir 2261:prompt 2299:prompt # virtualenv 20.39.0
      - 962cdb93ac4e6658b66d3e19c47da5ac2667d0185626032dd90bf4b39d7d79c1 3321 1672:dir 1721:dir 1909:dir 2274:prompt 2312:prompt # virtualenv 21.2.0
      - 7f9258a718e819f69b3da672b348cffceebb76e266f0ca9e72e6fc328cddd184 3295 1661:dir 1710:dir 1898:dir 2263:prompt 2301:prompt # virtualenv 21.7.4
      - bb1cae67403e1d92a3aea7bf57b522f7b1f5ae0830cb327e2fe746e9c36bb98a 4864 2096:dir 2146:dir 2335:dir 2700:prompt 2738:prompt # virtualenv 21.14.7
  activate-csh:
    <<: *activate
    paths: "*/bin/activate.csh"
    originals:
      - /usr/{lib,lib64,local/lib}/python3.*/venv/scripts/posix/activate.csh
      - /usr/{,local/}lib/python3*/*-packages/virtualenv/activation/cshell/activate.csh
    digests:
      - 1912dccd1f78e6d803e806683e70149b3d7ad524d07a83aad1fd821cc119be1a 820 597:dir 766:prompt # Python 3.9.18
      - 8a8705c46931dc1a99de78cf2af1f848589d00bbf427dd1dd23b2e47eaee2cbe 822 596:dir 766:prompt # Python 3.9.23
      - 77331afbed3b4095aa3943adf259ebf7daf17552aacc21800e9e24c6e9e5a1d6 885 626:dir 795:prompt 838:prompt # Python 3.10.13 to 3.11.9
      - 4f665ea0a7e4d25cba18c4b997ce2768c06439ba75d31749ff974b8edf9c595b 887 625:dir 795:prompt 840:prompt # Python 3.10.22 to 3.11.17
      - 30f979bc93f8762015197664713b4723bac4fbc6ebefba3c175cb2ef43182ac2 886 627:dir 796:prompt 839:prompt # Python 3.12.1 to 3.12.7
      - ed85767206699a2cf18a4bd900751ba9ea4f6fdd1fdb5ae9b9d4cb4dacc8a0a2 888 626:dir 796:prompt 841:prompt # Python 3.12.15
      - 9812485c50f592b23a04744d25e55094e90d46e0266e84e76b3d36639ec7a67c 879 627:dir 724:prompt 825:prompt # Python 3.13.0
      - 3b1d351b19b57519b43d86f674214133c10e98fa5c921ef78993007dd66fe4ff 881 626:dir 723:prompt 824:prompt # Python 3.13.1 to 3.14.0
      - 36e9c77118cdf7f810d63bb13697a167d0e9d7d670ac7c055b96be1a5b29b95d 922 626:dir 723:prompt 855:prompt # Python 3.13.16 to 3.15.1
      - bfbca75b02c12328277648ad057f3671944fc69cfa2db4d03c0bd67f9da1c6b6 2583 1704:dir 1788:prompt 1833:prompt # uv 0.4.0 to 0.12.21
      - 02e7fc8f40f01111ed0bf0d2c430204128f5f82fc932135f41f441ee40a26955 1471 592:dir 676:prompt 721:prompt # virtualenv 20.25.3
      - 844868bfa5d86dbe647fa4d34ee25fc152c3a56125cfe636f518d7a7eb0f4c25 1467 591:dir 675:prompt 718:prompt # virtualenv 20.27.1 to 20.32.0
      - db8fcddcda8cb8c99519a26d346eff7484edd678cbd1df317d47c258d2d1ba3f 2036 882:dir 1244:prompt 1287:prompt # virtualenv 20.35.4
      - f1a2fdab37db6da78ff9d00494cc2d9c004b5f42c87c359d2516aae38cad97a6 2403 1026:dir 1611:prompt 1654:prompt # virtualenv 20.39.0 to 21.7.4
      - 76c9630fea26dcdb7059bc12184b3bab8fe1ebf6b35e01145c313a07c870ca38 2171 300:dir 344:dir 1058:prompt 1101:prompt 1732:label 1791:label 2090:dir # virtualenv 21.14.7
  deactivate-csh:
    <<: *activate
    paths: "*/bin/deactivate.csh"
    originals: /usr/{,local/}lib/python3*/*-packages/virtualenv/activation/cshell/deactivate.csh
    digests:
      - 47b3f7f149145abf98809d603449849bfed353bc7bc31aed4d3e389dced8ab00 1163 # virtualenv 21.14.7
  activate-fish:
    <<: *activate
    paths: "*/bin/activate.fish"
    originals:
      - /usr/{lib,lib64,local/lib}/python3.*/venv/scripts/{common,posix}/activate.fish
      - /usr/{,local/}lib/python3*/*-packages/virtualenv/activation/fish/activate.fish
    digests:
      - cd284eb72b4aa962274106de1ad25552f94312cf30fa2ffbb11e18bb221e4d2b 1960 949:dir 1704:prompt # Python 3.9.18
      - e24baaf165f76723a86a8db23c0a463a3eebb1dd8ef5d4f5f109ffb11672d4b8 1958 948:dir 1702:prompt # Python 3.9.23
      - da4a52f24a17b2dd44d3878c947c98fc56d2fad9f840c89a29a2149408ad1b0f 2165 1117:dir 1872:prompt 2157:prompt # Python 3.10.13 to 3.11.9
      - 3f5fde2216d803629a05650f8fa7706515518bdbf7101ba743a6eb0183505ab2 2163 1116:dir 1870:prompt 2155:prompt # Python 3.10.22 to 3.11.17
      - afc1beda991cceaf563854e61363443ae40fe5c8ee7affeba845657d5dee59d0 2165 1117:dir 1872:prompt 2157:prompt # Python 3.12.1 to 3.12.7
      - ae6df2c0f7425d39332ac508d17e281ff9e8963dd2ab709edc5bfee9fb1f49c3 2163 1116:dir 1870:prompt 2155:prompt # Python 3.12.15
      - 6d04592fac1d36b2b9c836ee39f2296fcf327b4cf977190de822d8d002ef3feb 2158 1117:dir 1218:prompt 1904:prompt # Python 3.13.0
      - d4c9dcc6cd99f2bbe76c39dcb06add15a4385734044d273fe5d046968e431e73 2152 1116:dir 1215:prompt 1899:prompt # Python 3.13.1 to 3.15.1
      - cf47501151fe38de0ca238dd7fd8b95db4e57307f76fbb2e90f5ce23d5689a65 4212 3469:prompt 3503:prompt # uv 0.4.0 to 0.7.19
      - 3c59bc390a774c817859e252bbebcc9d683a705cba6b13fd90ed797aaf548ccf 4147 3059:dir 3404:prompt 3438:prompt # uv 0.4.0 to 0.7.19
      - 7a963785397038e90b10b18ab620e35c62e0545aa936932a0cebcfb9dafc3070 4220 3477:prompt 3511:prompt # uv 0.8.18 to 0.11.17
      - eae8532e5343544ca4901dc67fb24661bdac6acc34a1a8e9bb12479c669cc028 4155 3063:dir 3412:prompt 3446:prompt # uv 0.8.18 to 0.11.17
      - 369c3941bdf3b118ebfbe8a481260be535f77eb202e731d2dd65468ded7c8942 4347 3604:prompt 3638:prompt # uv 0.12.21
      - 5f92e6953a6d57870a8d50c3a51f972a95b937fd5619ead517659c943e84a0ad 4294 3063:dir 3551:prompt 3585:prompt # uv 0.12.21
      - 8e6232a6ce55e6ab79f13545b887c7e4f0b395854a087d05da769a386a7c8837 3035 1947:dir 2292:prompt 2326:prompt # virtualenv 20.25.3
      - d77c141ed017fe7667aabca2b23717bcdb69ac15fdf1d0707db546413e72843d 3029 1946:dir 2289:prompt 2321:prompt # virtualenv 20.27.1 to 20.29.3
      - 77ad0d8167b59e4cfed5d44a1271a4e6efce3474510b8388cf4b178868bc9bfa 3037 1950:dir 2297:prompt 2329:prompt # virtualenv 20.32.0
      - 56ef2a370f62e7f60978d16d1e45f965e4e7b227e2f74137928a3c221d7ac2f6 3724 2386:dir 2984:prompt 3016:prompt # virtualenv 20.35.4
      - 262ccc587f6b00fbbb7cc266eef36033f0f5bb4934503fc82bed0f3ad3033ae5 3180 1845:dir 2370:prompt 2402:prompt # virtualenv 20.39.0 to 21.2.0
      - 8384effa31eebd7f8f362a029ae518bdcc3880a8b7abcfeec666ef3573687596 3670 1893:dir 2520:prompt 2552:prompt # virtualenv 21.7.4
      - 08f3756b56a580091dc4d73b7d9264e1bcf64780ec7fcf40cbd27af6462512c4 3931 2052:dir 2778:prompt 2812:prompt # virtualenv 21.14.7

  # In the rest, a bare word would be a command or a name.
  activate-nu:
    <<: *activate
    paths: "*/bin/activate.nu"
    quotings: ["r#'%'#"]
    originals: /usr/{,local/}lib/python3*/*-packages/virtualenv/activation/nushell/activate.nu
    digests:
      - bf0957b1ce6eb23dca2895d7c2de0265f2165ef20e3e1e75a3dda94b242a055a 3831 2122:dir 2536:prompt 2613:prompt # uv 0.4.0
      - 240c65580e3d4ed8a78482955b80e5e3b88cea0945559e54409e324dbbd52fea 3832 2123:dir 2537:prompt 2614:prompt # uv 0.5.31 to 0.7.19
      - 241feb257dfffec919cd89a5f97323872eb39565c36cf34d47d8f5b7a79e7ce1 3725 2458:dir 2699:prompt 2776:prompt # uv 0.8.18 to 0.11.17
      - c468e3599af819ae1855a0b719305bb6b104f32a78cae6a983fac2396ce72401 3764 2738:prompt 2815:prompt # uv 0.9.30 to 0.11.17
      - e77e895a7119261186a986b7b3e9f92ff0db023efb962e1ae683cd6c62efc9f6 3950 2770:prompt 2847:prompt # uv 0.12.21
      - 422ae9986095204a2454676e1b2d0e4f510c95e2af11533b56ad93ec2baedbe0 3911 2490:dir 2731:prompt 2808:prompt # uv 0.12.21
      - 02c869132da05279aa27daffdf14a8a6729108e0ece31de5a0b3c441844c3484 2719 1010:dir 1424:prompt 1501:prompt # virtualenv 20.25.3
      - 2e88549bc058729ee3bcb6994ada06d556373a8324d4902ac2ca26fb17f753c1 2732 1013:dir 1433:prompt 1513:prompt # virtualenv 20.27.1 to 20.29.3
      - 509f14b1166bc308831796e155ca998bd9692ea8575b27c6a6f0a0fed3b24354 2961 1242:dir 1662:prompt 1742:prompt # virtualenv 20.32.0
      - 5fb142ff41c98c516ef0c8694a70ad3ae1043c3f42a741af19c89c764e23098e 2821 1348:dir 1595:prompt 1675:prompt # virtualenv 20.35.4
      - f5cafa48a9a35945622a74cb9ac54158e0be3bfe1028192a0416e9931304fddf 3042 1348:dir 1595:prompt 1675:prompt # virtualenv 20.39.0 to 21.2.0
      - 1c88f1deaed5b3510ee25431624343685fc2e8b691f066b6fb6dcc58c9c47d72 3228 1380:dir 1627:prompt 1707:prompt # virtualenv 21.7.4
      - f99a4ebcef1027e7c8df4a162df7b32f8b984bc551c197ae54c9f32f16699554 3403 1380:dir 1627:prompt 1707:prompt # virtualenv 21.14.7
  activate-ps1:
    <<: *activate
    paths: "*/bin/[Aa]ctivate.ps1"
    quotings: ["'%'"]
    originals:
      - /usr/{lib,lib64,local/lib}/python3.*/venv/scripts/common/Activate.ps1
      - /usr/{,local/}lib/python3*/*-packages/virtualenv/activation/powershell/activate.ps1
    digests:
      - 07c71e3f4cd0102046dd9f9a5fef4cab50326dd5ae859b078096196039977c1e 8834 # Python 3.9.18 to 3.9.23
      - 3795a060dea7d621320d6d841deb37591fadf7f5592c5cb2286f9867af0e91df 9033 # Python 3.10.13 to 3.12.15
      - eb8ce20f580877d300c4fed60a7f36daa18715d35c50bb3596d6995d023b4ffe 9031 # Python 3.13.0 to 3.15.1
      - 0d2b3468e9dfba613ca755032b1e6620412ba562830fa46082e18f772635cf44 2762 2137:prompt 2180:prompt # uv 0.4.0 to 0.11.17
      - 78e92217a9380caaccc1a7fe0a5623a878b9ed72f515c42f718c06c908742563 2765 2140:prompt 2183:prompt # uv 0.12.21
      - 19d2bffb151ba1f48068d2dfd1037c548ee855acbf4d873688b6f3ffcf59ed3f 1653 1028:prompt 1071:prompt # virtualenv 20.25.3
      - cc121c142b757d5d2e6007dd86d4e5002caf76087ad59b07df3b5fbb41a1b606 1663 1028:prompt 1071:prompt # virtualenv 20.27.1 to 20.32.0
      - 3448cb6fb2ead404699a1ed8bf7c662e68d5ec1ef63ff2e2bbe50f7eaa58334d 2657 1668:prompt 1711:prompt # virtualenv 20.35.4
      - 12d5d8647d50bdd8aafee8dfe5adaee33b94df2b66009e50844f36b8adec8f22 6770 5411:prompt 5442:prompt # virtualenv 20.39.0 to 21.7.4
      - 4efebea3740c7b6877e445627c94ede2a15bb21978852535af5ac91986de3ed5 6520 5145:prompt 5176:prompt # virtualenv 21.14.7
  activate-xsh:
    <<: *activate
    paths: "*/bin/activate.xsh"
    quotings: ["'%'"]
    originals: /usr/{,local/}lib/python3*/*-packages/virtualenv/activation/xonsh/activate.xsh
    digests:
      - df312406d0948f4d7aabfda405ebf28b4b59a1099a8d8f16759e15eefff0a910 3867 1726:prompt # uv 0.12.21
      - 73277e0ba3b7968b1ab399ad5646edffb22863a47abeda8ed06f18a2f7affbab 3777 1050:dir 1096:prompt # virtualenv 21.7.4 to 21.14.7
  activate-this:
    <<: *activate
    paths: "*/bin/activate_this.py"
    quotings: ["'%'"]
    originals: /usr/{,local/}lib/python3*/*-packages/virtualenv/activation/python/activate_this.py
    digests:
      - f413cb95b540f8bcfddea89434d7411d1df71adaadd6f2545fa0ad5f56d300d7 2352 1976:prompt 2138:libs # uv 0.4.0 to 0.12.21
      - 4b23cd74df0f81873a5dbd9de34292e9c1cc75506ee7cb501d9d75e652df4046 1306 898:prompt 1060:libs # virtualenv 20.25.3
      - b3e8f3dd845115f050368be489dc047c807e59cbc102b75572dd36bb25317990 1256 864:prompt 1010:libs # virtualenv 20.27.1 to 20.35.4
      - 5755d6180be885d0e9c2cc849a42b469d1770aaf810c00dae8b84c113acde7cc 1764 830:prompt 1389:libs # virtualenv 20.39.0 to 21.2.0
      - d8a72b6069187be7dfb88a94983617f47f0a6b53921b3e1fc60f45fda3fbf4e3 1795 861:prompt 1420:libs # virtualenv 21.7.4 to 21.14.7
  batch-files:
    families: python-venv
    paths: "*/bin/{activate,deactivate,pydoc}.bat"
    digests:
      - 37e93fee0afc9f38dc70b715b5e9408ca2e5ce9704e1bfa80f7cb0b998e122f6 2239 1273:prompt # uv 0.4.0 to 0.5.31
      - 734d19ac8dc40bd8fc7369e5526dd0e234f366aabb74df21138eea8a8be624e1 2232 1207:dir 1266:prompt # uv 0.4.0 to 0.5.31
      - a8a4d5d8316240828e06b542e93b80ba34ce2cb3854ff32c515f9ca768873c2b 2646 1554:prompt # uv 0.6.9 to 0.7.19
      - 39a6fe3cc82dc905811b4b7c71cad1762656e1f66145d70bd00ade9c85582fe5 2639 1488:dir 1547:prompt # uv 0.6.9 to 0.7.19
      - 75d1ded202a504f1c3844e9966bbf5f3f93f328e598d49fc13a4386dc46889fd 2640 1555:prompt # uv 0.8.18 to 0.12.21
      - 2e066c18c54180a9fee7de05093eb0dbe07522aabe0f69b37094c2897b84cc08 2633 1489:dir 1548:prompt # uv 0.8.18 to 0.12.21
      - 36257f0f0ca66917c9380eb5916fccbd0dd4f549110b6fbfa08ad4544ee6445f 1728 # uv 0.4.0 to 0.7.19
      - 13ea86073a9ee43a66e3549312599dd47ff315758b4ca5a0406faf041fb82300 1730 # uv 0.8.18 to 0.12.21
      - 25e0881364bbc709f46aca6b9d6e918774aa190ad86dfb824764fa8e24a5229f 1215 # uv 0.4.0 to 0.7.19
      - 2a8eb66d1bc7b73adcd3c6f59e2383e0a7fe9412609c1f9d1870e35035ee6fee 1217 # uv 0.8.18 to 0.11.17
      - 09f9608d478fa48a9e49af8f413cfeaab47773effd185433088b7688ce75890e 1219 # uv 0.12.21

  # A console script runs an installed package, which is no trigger. It may take the place of a system command only
  # if that is the same Python tool: bin/pytest can, and bin/git cannot.
  console-script:
    families: python-venv
    paths:
      - "!*/bin/{[Aa]ctivate*,deactivate*,python,python[0-9]*,pypy,pypy[0-9]*,*.py,pip,pip[0-9-][0-9.]*,pip[0-9]}"
      - "*/bin/*"
    shadowing:
      - "{wheel,wheel[0-9-]*,virtualenv,pipx,tox,nox,poetry,hatch,flit,twine,pyproject-build,cython,cythonize,cygdb}"
      - "{pytest,py.test,coverage,coverage[0-9-]*,black,blackd,flake8,pyflakes,pycodestyle,pylint,isort,yamllint}"
      - "{mypy,dmypy,mypyc,stubgen,stubtest,ipython,ipython3,jupyter,jupyter-*,sphinx-*,rst2*,docutils,pygmentize}"
      - "{normalizer,chardetect,jsonschema,markdown-it,markdown_py,f2py,f2py[0-9]*,tabulate,tqdm,distro,pybabel,flask}"
    quotings: ["%"]
    heads: &own-python
      - "#!{dir}/bin/python{version}\n"
      # For a path that is too long for that, or has a space in it, or may change.
      - "#!/bin/sh\n'''exec' {dir}/bin/python{version} \"$0\" \"$@\"\n' '''\n"
      - "#!/bin/sh\n'''exec' \"{dir}/bin/python{version}\" \"$0\" \"$@\"\n' '''\n"
      - "#!/bin/sh\n'''exec' '{dir}/bin/python{version}' \"$0\" \"$@\"\n' '''\n"
      - "#!/bin/sh\n'''exec' \"$(dirname -- \"$(realpath -- \"$0\")\")\"/'python{version}' \"$0\" \"$@\"\n' '''\n"
    originals: &script-template
      - /usr/{,local/}lib/python3*/*-packages/{,pip/_vendor/}distlib/scripts.py
      - /usr/{share/python-wheels,{,local/}lib/python3.*/ensurepip/_bundled}/pip-*.whl!pip/_vendor/distlib/scripts.py
    from: &script-start "SCRIPT_TEMPLATE = r'''"
    to: "'''"
    placeholders: {"%(module)s": "{module}", "%(import_name)s": "{name}", "%(func)s": "{name}{attributes}"}
    digests:
      - d5188099534ddcbc9ae4892e078947187a256de4783d9c0f1dadde5c46ba67f2 172 50:module 58:name 168:name 168:attributes # pip 24.0 to 25.1.1
      - d4306e60fcaaecb54e0855c667724a5affd886ccaddc901b6331f861bc2d9e91 145 16:module 24:name 141:name 141:attributes # pip 25.2 to 25.3
      - 88c8dff30da1a75c0c5dad62a40dbd97dacd868da990e761013ed48371ba4121 120 16:module 24:name 116:name 116:attributes # pip 26.0.1 to 26.2.1
      - 057e43b589374ec93f74f4ad80e78eb1df920ec9dbeeea4d0e9b1d26d4a118d0 172 50:module 58:name 168:name 168:attributes # uv 0.4.0
      - ee3221a43ce17a2a00c9fbfd4fa630d1c6a9eb7441056fb5fba6f122f8defade 255 40:module 48:name 251:name 251:attributes # uv 0.5.31 to 0.12.21
      - 3553c43d8cbda61e1b4f8227865a3f81ae3ea0fe50dfd48e6c61f844bc957914 176 81:module 89:name 172:name 172:attributes # distlib 0.4.3
  pip:
    families: python-venv
    paths: "*/bin/{pip,pip[0-9-][0-9.]*,pip[0-9]}"
    quotings: ["%"]
    heads: *own-python
    originals: *script-template
    from: *script-start
    to: "'''"
    placeholders: {"%(module)s": pip._internal.cli.main, "%(import_name)s": main, "%(func)s": main}
    digests:
      - 99685f3a8a57bf6b7c66e3fb2e005fe85cc31c814165820118cd09a8f9e96cbd 202 # pip 24.0 to 25.1.1
      - 75d48268defe3c15e4e2269818a7caa008c4977ec88af376b6c0bd06e93bbab9 175 # pip 25.2 to 25.3
      - 97203cc516ae3e026a13ca84e466e3acd3b96f4809b7465eee4086f65e46185c 150 # pip 26.0.1 to 26.2.1
      - b0a4a6ba550cbddeb14f44ce6ce42ec8a7ce94997605df079008742d0c408a49 202 # uv 0.4.0
      - 0233eae397cb6f6d74236d4bb548ccdfde755e7a9b34c3d3f8e924c060936e15 285 # uv 0.5.31 to 0.12.21
      - 801ef0c8702f26522dd98910f9b66032db4ec55f4fb63c5d6395d37dba2a8428 206 # distlib 0.4.3

  # A .pth line is only as harmless as the module that it imports, which is checked by itself.
  distutils-pth:
    families: python-startup
    paths: "*/distutils-precedence.pth"
    originals:
      - /usr/{,local/}lib/python3*/*-packages/distutils-precedence.pth
      - /usr/{share/python-wheels,{,local/}lib/python3.*/ensurepip/_bundled}/setuptools-*.whl!distutils-precedence.pth
    digests:
      - 7ea7ffef3fe2a117ee12c68ed6553617f0d7fd2f0590257c25c484959a3b7373 152 # setuptools 56.0.0 to 58.1.0
      - 2638ce9e2500e572a5e0de7faed6661eb569d1b696fcba07b0dd223da5f5d224 151 # setuptools 65.5.0 to 84.0.0
  distutils-module:
    families: python-module
    paths: "*/_distutils_hack/__init__.py"
    originals:
      - /usr/{,local/}lib/python3*/*-packages/_distutils_hack/__init__.py
      - /usr/{share/python-wheels,{,local/}lib/python3.*/ensurepip/_bundled}/setuptools-*.whl!_distutils_hack/__init__.py
    digests:
      - 322f93bf23a7b8ccd421cfeeb68129e66dccfc363a40b2d2917aa0e9ef30848f 3686 # setuptools 56.0.0
      - 5f7454880e8a04fa0499ca3f0a3002ca5b7241b15119552965101b4a43c6c0cb 3688 # setuptools 58.1.0
      - 4d27a48545b57dd137ae35376fcf326d2064271084a487960686f8704b94de4a 6128 # setuptools 65.5.0 to 67.7.2
      - df81e6bcba34ee3e3952f776551fb669143b9490fdd6c4caeb32609f97e985b4 6755 # setuptools 75.8.2 to 82.0.1
      - 46849a60a7cc85189cf6b5ac62b3f135004862ce6a96540a81c95ef6fbc4dc3e 6299 # setuptools 68.1.2 to 68.2.2
      - 4bf5b0bc8f8af7ce7096e96f7167cf4f776f2cc0983f5c8f876ca780b3a67781 6002 # setuptools 69.1.1 to 69.5.1
      - 1542e30b6d07156f447ab4bcaec4a3a330feb93167d5dcaf548f6d6b2cdb852c 6715 # setuptools 70.3.0 to 72.2.0
      - a325c4f62f92a19daaa558088e4339afd78e14df40c20a7d51c9dc3a714dc237 6754 # setuptools 74.1.2 to 75.3.0
      - ced72e54431ecf2d8d7dbd8a1e27724f1b171af3ca1503c304bf11c59a7fe861 6800 # setuptools 84.0.0

  virtualenv-pth:
    families: python-startup
    paths: "*/_virtualenv.pth"
    texts: ["import _virtualenv", "import _virtualenv\n"]
  virtualenv-module:
    families: [python-module, python-customize]
    paths: "*/_virtualenv.py"
    originals: /usr/{,local/}lib/python3*/*-packages/virtualenv/create/via_global_ref/_virtualenv.py
    digests:
      - e3e10c8a19a62a49928c139b8e6824eac92dcdda7639953bcd10921011cbbdff 4378 # uv 0.4.0
      - 6cf30c56faf2a55228914dbbd17f8088ed371ebb08f5e7fa6fd931f913fcaf1d 4342 # uv 0.5.31 to 0.11.17
      - cfb3db86aaa53bb62b5ff764970bec2d71c9228590a0ebec57f6ec926cc0bf1a 5246 # uv 0.12.21
      - 0f20351ea7e90039c46d3fabdef991f28b1e3ff33eb13ee6f0d5cd21ea0e8b14 4443 # virtualenv 20.25.3 to 20.32.0
      - bec6155ff7bfc88f8e79e481f27fd7ee0a3b40eeca9bfeb41f4c4b997b2f8100 5347 # virtualenv 20.35.4
      - 02943e192823d75212f206e1f2991ac572119882683a95dfbb7a1b913d7b14b5 5325 # virtualenv 20.39.0
      - e8c426ce260f866254ff35cefedc8b3efbd6d1446d99d7a4cdeb0095f98a8b8f 5738 # virtualenv 21.2.0

  editable-pth:
    families: python-startup
    paths: "*/__editable__.*.pth"
    texts: "import __editable___{name}_finder; __editable___{name}_finder.install()"
  editable-finder:
    families: [python-module, python-customize]
    paths: "*/__editable___*_finder.py"
    # A finder that answered for a module that is imported at start-up would run any file then.
    refused: [sitecustomize, usercustomize, "'_virtualenv", "'_distutils_hack", "'apport_python_hook", "'nt'", "'_winapi", "_finder'"]
    originals:
      - /usr/{,local/}lib/python3*/*-packages/setuptools/command/editable_wheel.py
      - /usr/{share/python-wheels,{,local/}lib/python3.*/ensurepip/_bundled}/setuptools-*.whl!setuptools/command/editable_wheel.py
    from: "_FINDER_TEMPLATE = \"\"\"\\\n"
    to: '"""'
    placeholders: {"{mapping!r}": "{literal}", "{namespaces!r}": "{literal}", "{name!r}": "{literal}", "{{": "{", "}}": "}"}
    digests:
      - c2e5c09f27051a29ba1ff8dec358761e6a9aa279a01f420cb43185b88413d751 2329 233:literal 247:literal 267:literal # setuptools 65.5.0 to 67.7.2
      - dcd2775062ab2504ff1bdc3de510a5a144bfc3d76b004f026f0a689301214bc7 3299 296:literal 332:literal 352:literal # setuptools 71.0.4 to 84.0.0
      - 76872b8ba3ba5036e5381110851405f25f8a95111ff5004a09114d5b2eba8a59 2766 245:literal 259:literal 279:literal # setuptools 68.1.2
      - 2be8bf7edabaacc5d08afa984deab2f1a17601daa4fe2a9b1b3bf576b2033060 2804 245:literal 259:literal 279:literal # setuptools 68.2.2 to 69.5.1
      - f5467ffb8c7f3716484cbda1d334355467d83e9627efe14642fdb8315924e5e9 3270 296:literal 332:literal 352:literal # setuptools 70.3.0

  # It imports nothing unless a variable asks for coverage to be measured.
  coverage-pth:
    families: python-startup
    paths: "*/a1_coverage.pth"
    digests:
      - 320272733976834259547e559d769d87e2c1c7ead17c90446376800e79f2aeb4 219 # coverage 7.13.0
      - ef2ed06d19867ec669c09a804060666a9cd5e383af0a9d11aa2de79b77d448e8 205 # coverage 7.13.5 to 7.16.2
