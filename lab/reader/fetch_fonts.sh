#!/usr/bin/env bash
# Gathers the fonts that training pages are set in: fetch_fonts.sh FOLDER. Needs Debian and npm.
# Gootville and the Liberation faces are left out, so that benchmarks have fonts that the network has not seen.
set -euo pipefail
mkdir -p "$1"/{music,roman,italic,bold,hand}
cd "$1"

apt-get install -y -qq --no-install-recommends lilypond-fonts texlive-music fonts-{cmu,linuxlibertine,dancingscript,kristi} \
    fonts-{comic-neue,roboto-slab,gfs-didot,blankenburg,ebgaramond,oldstandard,urw-base35,dejavu-core,dejavu-extra}

for font in bravura finaleash finalebroadway finalejazz finalemaestro gonville leipzig leland musejazz petaluma sebastian; do
    archive=$(npm pack --silent "@vexflow-fonts/$font")
    tar xzf "$archive" -C music --strip-components=1 --wildcards '*.otf'
    rm "$archive"
done
cp /usr/share/lilypond/*/fonts/otf/emmentaler-{11,16,20,26}.otf music
cp "$(kpsewhich musix20.pfb)" music

take() {
    local style=$1
    shift
    for name in "$@"; do
        find /usr/share/fonts \( -name "$name.otf" -o -name "$name.ttf" \) -exec cp {} "$style" \;
    done
}
take roman C059-Roman NimbusRoman-Regular P052-Roman URWBookman-Light OldStandard-Regular EBGaramond08-Regular \
    cmunrm cmunorm LinLibertine_R GFSDidot NimbusSans-Regular DejaVuSerifCondensed
take italic C059-Italic C059-BdIta NimbusRoman-Italic NimbusRoman-BoldItalic P052-BoldItalic OldStandard-Italic \
    cmunti cmunbi LinLibertine_RZI URWBookman-DemiItalic GFSDidotBoldItalic
take bold C059-Bold NimbusRoman-Bold P052-Bold URWBookman-Demi OldStandard-Bold cmunbx cmunrb GFSDidotBold \
    RobotoSlab-Bold NimbusSans-Bold DejaVuSerif-Bold
take hand DancingScript-Regular Kristi ComicNeue-Regular ComicNeue-Italic Z003-MediumItalic 'Blankenburg*'
