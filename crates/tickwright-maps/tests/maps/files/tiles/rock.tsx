<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.10" name="rock" tilewidth="16" tileheight="16" tilecount="16" columns="4">
 <image source="rock.png" width="64" height="64"/>
 <tile id="1" type="brick">
  <properties>
   <property name="solid" type="bool" value="true"/>
  </properties>
 </tile>
 <tile id="2" type="water">
  <properties>
   <property name="cost" type="int" value="5"/>
  </properties>
  <animation>
   <frame tileid="2" duration="100"/>
   <frame tileid="3" duration="300"/>
  </animation>
 </tile>
 <tile id="4" type="slope">
  <objectgroup draworder="index" id="2">
   <object id="1" x="0" y="16">
    <polygon points="0,0 16,0 16,-16"/>
   </object>
  </objectgroup>
 </tile>
 <tile id="9" type="Chest">
  <properties>
   <property name="gold" type="int" value="3"/>
   <property name="material" value="oak"/>
  </properties>
 </tile>
</tileset>
